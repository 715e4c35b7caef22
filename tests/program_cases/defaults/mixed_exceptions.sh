# shellcheck shell=bash disable=SC2086
# Objects built with and without exceptions do not link or load, unless a shared library hides its
# symbols.
compile_source() {
  local name=$1 object=$2
  shift 2
  "$FERMATA" "$CASE_DIRECTORY/mixed_exceptions/$name.cpp" -o "$object.cpp" --compiler g++ -- -std=c++17 "$@"
  g++ -std=c++17 -fPIC "$@" $RUNTIME_CFLAGS -c "$object.cpp"
}
expect_link_error() {
  if g++ "$@" $RUNTIME_LIBS -o program 2>errors.txt; then
    echo "linked: $*"
    exit 1
  fi
  grep -q cannot_mix_objects_with_and_without_exceptions errors.txt
}
compile_source main main
compile_source library library
compile_source library library_without_exceptions -fno-exceptions
compile_source independent independent -fno-exceptions
compile_source independent independent_hidden -fno-exceptions -fvisibility=hidden

expect_link_error main.o library_without_exceptions.o
expect_link_error library_without_exceptions.o main.o
expect_link_error main.o library.o independent.o
g++ -shared independent.o -o exported.so
if g++ main.o library.o -Wl,--no-as-needed ./exported.so $RUNTIME_LIBS -o program; then
  ./program 2>&1 | grep 'modules built with and without exceptions'
fi

g++ -shared independent_hidden.o -o hidden.so
g++ main.o library.o -Wl,--no-as-needed ./hidden.so $RUNTIME_LIBS -o program
./program | grep -x 'result 42'
