#!/usr/bin/env bash
# usage: compare.sh TOOL
# Prints a table of Fermata beside -sASYNCIFY. It leaves the programs in the working directory.
set -euo pipefail
tool=$1
sources=$(dirname "$0")
flags=(-std=c++17 -O2 -DNDEBUG "-I$sources" "-I$sources/../../runtime/include")
export NODE_PATH=/usr/share/nodejs

for program in workloads word_count; do
  "$tool" "$sources/$program.cpp" -o "$program.fermata.cpp" --compiler em++ -- "${flags[@]}"
  em++ "${flags[@]}" --bind "$program.fermata.cpp" -o "$program.fermata.js"
  em++ "${flags[@]}" --bind -DBENCH_ASYNCIFY -sASYNCIFY -sASYNCIFY_IMPORTS=await_callback \
    "$sources/$program.cpp" -o "$program.asyncify.js"
done

# usage: run_checked PROGRAM ARGUMENT CHECKSUM
# Prints the first word of the program's output, whose second must be CHECKSUM.
run_checked() {
  local value checksum
  read -r value checksum < <(node --no-experimental-fetch "$1.js" "$2")
  [[ $checksum == "$3" ]] || { echo "$1 $2: expected the checksum $3, got $checksum" >&2; return 1; }
  echo "$value"
}

print_row() { awk -v name="$1" -v own="$2" -v peer="$3" \
  'BEGIN { printf "| %s | %s | %s | %.2f |\n", name, own, peer, peer / own }'; }

get_least() { sort -g "$1" | head -n 1; }

get_download_size() { echo $(($(gzip -9 <"$1.js" | wc -c) + $(gzip -9 <"$1.wasm" | wc -c))); }

printf '| | Fermata | Asyncify | Ratio |\n|---|--:|--:|--:|\n'
for workload in callback:4096 promise:4096 never:121393; do
  rm -f fermata.times asyncify.times
  for _ in 1 2 3 4 5; do
    for peer in fermata asyncify; do
      run_checked "workloads.$peer" "${workload%:*}" "${workload#*:}" >>"$peer.times"
    done
  done
  print_row "${workload%:*}, ns" "$(get_least fermata.times)" "$(get_least asyncify.times)"
done
for peer in fermata asyncify; do run_checked "word_count.$peer" "" 2 >/dev/null; done
for program in word_count workloads; do
  print_row "$program, bytes" "$(get_download_size $program.fermata)" "$(get_download_size $program.asyncify)"
done
