# Expected: the steps of docs/porting.md make samples/porting serve a client while another is idle.
project_directory=$CASE_DIRECTORY/../../..
cp -r "$project_directory/samples/porting" server
cd server
# The guide shows the whole patch.
diff concurrent.patch <(awk '/^```$/ && found { exit } found; /^```diff$/ { found = 1 }' \
  "$project_directory/docs/porting.md")
patch -p1 <concurrent.patch
cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$PREFIX" >/dev/null
"$FERMATA" annotate -p build --fix 2>messages
grep -Fx "$(tail -n 1 messages)" "$project_directory/docs/porting.md"
cmake --build build

coproc build/sum_server
trap 'kill "$COPROC_PID"' EXIT
read -r port <&"${COPROC[0]}"
exec 3<>"/dev/tcp/127.0.0.1/$port" 4<>"/dev/tcp/127.0.0.1/$port"
printf '1 2' >&3
echo '10 20' >&4
read -r -t 200 sum <&4
test "$sum" = 30
echo ' 3' >&3
read -r -t 200 sum <&3
test "$sum" = 6
