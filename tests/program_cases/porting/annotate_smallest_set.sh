# Expected: annotate marks exactly the declarations that carry the comment "marked", and the program
# then lowers, links and runs.
mkdir -p library/include app
cat >library/include/source.hpp <<'CPP'
#pragma once
#define EXPORT __attribute__((visibility("default")))
#define RESULT int
struct Source { virtual ~Source() = default;
  virtual int read() = 0;  // marked
  virtual int size() { return 1; }
};
struct Filter : Source { int read() override = 0; };
struct Memory final : Source { int read() override { return 1; } };
template <class T> struct Queue { virtual ~Queue() = default;
  virtual T pop() = 0;  // marked
};
Source& get_socket();
EXPORT RESULT read_exported(Source& source);  // marked
[[nodiscard]] inline int read_inline(Source& source) { return source.read(); }  // marked
template <class T> T read_as(Source& source);  // marked
template <class Reader> int read_twice(Reader reader) { return reader() + reader(); }
int get_overloaded(int value);
int get_overloaded(Source& source);  // marked
CPP
cat >library/source.cpp <<'CPP'
#include <fermata/continuation.hpp>
#include <source.hpp>
namespace {
struct Socket : Filter {
  [[suspend]] int read() override {
    return fermata::suspend_coroutine<int>([](auto continuation) { continuation.resume(2); });
  }
};
}
Source& get_socket() { static Socket socket; return socket; }
static int get_local() { return get_socket().read(); }  // marked
int read_exported(Source& source) { return source.read() + get_local(); }
template <class T> T read_as(Source& source) { return source.read(); }
template long read_as<long>(Source&);
int get_overloaded(int value) { return value; }
int get_overloaded(Source& source) { return source.read(); }
int read_undeclared() { return get_local(); }  // marked
CPP
cat >app/main.cpp <<'CPP'
#include <fermata/continuation.hpp>
#include <source.hpp>
#include <algorithm>
extern int read_undeclared();  // marked
static int get_local() { return get_overloaded(3); }
static int read_memory() { return Memory().read(); }  // marked
int count_down(int count);  // marked
int count_again(int count) { return count_down(count - 1); }  // marked
int count_down(int count) { return count == 0 ? get_socket().read() : count_again(count); }
struct Numbers : Queue<int> { int pop() override { return read_undeclared(); } };
struct Less {
  bool operator()(int left, int right) const { return get_socket().read() * left < right; }  // marked
};
int find_minimum(int* first, int* last) { return *std::min_element(first, last, Less()); }  // marked
int sum_plain() { return read_twice([] { return get_socket().size(); }); }
int sum_socket() { return read_twice([] { return get_socket().read(); }); }  // marked
int get_result_size() { return sizeof(get_socket().read()); }
auto make_reader() { return [] { return get_socket().read(); }; }
int sum_all(Source& socket, Queue<int>&& queue) {  // marked
  int keys[] = {9, 1};
  return read_exported(socket) + read_inline(socket) + read_as<long>(socket) + queue.pop() +
         get_overloaded(socket) + read_memory() + count_down(2) + find_minimum(keys, keys + 2) +
         sum_socket() + make_reader()();
}
int main() {
  int sum = get_local() + sum_plain() + get_result_size();
  fermata::start_coroutine([] { return sum_all(get_socket(), Numbers()); },
                           [&](auto result) { sum += result.value(); });
  return sum == 9 + 22 ? 0 : 1;
}
CPP
# Another program, whose functions have the same symbols.
cat >app/tool.cpp <<'CPP'
int sum_socket() { return 0; }
int main() { return sum_socket(); }
CPP
cat >compile_commands.json <<JSON
[{"directory": "$PWD/app", "file": "main.cpp", "command": "g++ -isystem ../library/include -c main.cpp"},
 {"directory": "$PWD/app", "file": "tool.cpp", "command": "g++ -c tool.cpp"},
 {"directory": "$PWD/library", "file": "source.cpp", "command": "g++ -Iinclude -c source.cpp"}]
JSON
"$FERMATA" annotate -p . --fix
files=(library/include/source.hpp library/source.cpp app/main.cpp app/tool.cpp)
diff <(grep '// marked' "${files[@]}") <(grep -F '[[suspend]]' "${files[@]}" | grep -v override)
grep -F '[[suspend]] EXPORT RESULT' library/include/source.hpp
for source in app/main library/source; do
  "$FERMATA" $source.cpp -o $source.lowered.cpp --compiler g++ -- -Ilibrary/include
done
g++ -Ilibrary/include $RUNTIME_CFLAGS app/main.lowered.cpp library/source.lowered.cpp $RUNTIME_LIBS -o program
./program
