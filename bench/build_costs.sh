#!/usr/bin/env bash
# usage: build_costs.sh TOOL COMPILER FILTER
# Measures what building costs, and prints records as `measure` does. It leaves scratch files in the
# working directory.
set -euo pipefail
tool=$1
compiler=$2
filter=$3
bench=$(dirname "$0")
own=(-std=c++17 -DNDEBUG "-I$bench/../runtime/include")
twin=(-std=c++20 -DNDEBUG "-I$bench/../runtime/include" -DBENCH_FRAMES=heap_frames
  -DASIO_HAS_CO_AWAIT=1 -DASIO_HAS_STD_COROUTINE=1)

record() { printf '%s\t%s\t%s\t0\n' "$@"; }

# Sets `milliseconds` of CPU time and `megabytes` at the peak, for the best of three runs.
measure() {
  local user system kilobytes spent
  milliseconds=""
  for _ in 1 2 3; do
    TIMEFORMAT='%3U %3S'
    { time /usr/bin/time --format %M --output peak "$@" 2>&3; } 3>&2 2>spent
    read -r user system <spent
    kilobytes=$(<peak)
    spent=$((10#${user/[.,]/} + 10#${system/[.,]/}))
    if ((spent < ${milliseconds:-spent + 1})); then milliseconds=$spent; fi
  done
  megabytes=$((kilobytes / 1024))
}

transpile() { measure "$tool" "$1" -o lowered.cpp --compiler "$compiler" -- "${own[@]}"; }

# compile WORKLOAD PEER MILLISECONDS_SO_FAR ARGUMENT...
compile() {
  measure "$compiler" -O2 -c -o object.o "${@:4}"
  record "$1" "$2" $(($3 + milliseconds))
  record "$1_size" "$2" "$(size object.o | awk 'NR == 2 { print $4 / 1024 }')"
}

# include WORKLOAD PEER STANDARD HEADER...
include() {
  [[ $1 =~ $filter ]] || return 0
  printf '#include <%s>\n' "${@:4}" >including.cpp
  measure "$compiler" -fsyntax-only including.cpp "${twin[@]}" "-std=c++$3" "-I$bench"
  record "$1" "$2" "$milliseconds"
}

for file in calls jobs; do
  [[ transpile_$file =~ $filter ]] || continue
  transpile "$bench/with_fermata/$file.cpp"
  record "transpile_$file" Fermata "$milliseconds"
  record "transpile_${file}_memory" Fermata "$megabytes"
  measure clang++-22 -fsyntax-only -w "$bench/with_fermata/$file.cpp" "${own[@]}"
  record "transpile_$file" -fsyntax-only "$milliseconds"
  record "transpile_${file}_memory" -fsyntax-only "$megabytes"
done

for file in calls http; do
  [[ compile_$file =~ $filter ]] || continue
  transpile "$bench/with_fermata/$file.cpp"
  compile "compile_$file" Fermata "$milliseconds" lowered.cpp "${own[@]}"
  # The twin of the parser shares the sample's plain functions. Lowering those is not timed.
  "$tool" "$bench/with_cxx20/$file.cpp" -o lowered.cpp --compiler "$compiler" -- "${twin[@]}"
  compile "compile_$file" C++20 0 lowered.cpp "${twin[@]}"
done

include include_continuation Fermata 17 fermata/continuation.hpp
include include_continuation C++20 20 with_cxx20/generator.hpp
include include_fermata Fermata 17 fermata/fermata.hpp
include include_fermata Fiber 17 boost/fiber/all.hpp
include include_fermata oneTBB 17 oneapi/tbb/{task_group,parallel_for,concurrent_queue}.h
include include_asio Fermata 17 fermata/asio.hpp
include include_asio Asio 20 utility asio/{io_context,co_spawn,use_awaitable}.hpp
include include_coro Fermata 20 fermata/coro.hpp
include include_debug Fermata 17 fermata/debug.hpp
include include_test Fermata 17 fermata/test.hpp
