# shellcheck shell=bash disable=SC2086
# A program that exports no symbols shares context elements and runtime state with its plugins.
sources=$CASE_DIRECTORY/shared_library
for name in main library; do
  "$FERMATA" "$sources/$name.cpp" -o $name.cpp --compiler g++ -- -std=c++17
done
g++ -std=c++17 -flto -Wl,--gc-sections -s $RUNTIME_CFLAGS main.cpp $RUNTIME_LIBS -ldl -o program

test_plugin() {
  local output=$1
  shift
  "$@" -std=c++17 -fPIC -shared $RUNTIME_CFLAGS library.cpp $RUNTIME_LIBS -o "$output"
  timeout 60 ./program "$PWD/$output"
}
test_plugin default.so g++
test_plugin hidden.so g++ -fvisibility=hidden -fno-gnu-unique -fno-rtti
test_plugin clang.so clang++-22 -fvisibility=hidden

g++ "$sources/plain_host.cpp" -ldl -o plain_host
./plain_host "$PWD/clang.so" "$PWD/hidden.so"
