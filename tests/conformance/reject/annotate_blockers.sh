# Each kind of code that blocks a port is listed with its call chain, and is left unannotated.
mkdir library
cat >library/hooks.hpp <<'CPP'
int on_idle();
CPP
cat >io.hpp <<'CPP'
[[suspend]] int read_byte();
int read_pair();
CPP
cat >io.cpp <<'CPP'
#include "io.hpp"
int read_pair() { return read_byte() + read_byte(); }
CPP
cat >callbacks.cpp <<'CPP'
#include <cstdlib>
#include <functional>
#include <hooks.hpp>
#include <vector>
#include "io.hpp"
static int compare_keys(const void*, const void*) { return read_pair(); }
void sort_keys(int* keys) { std::qsort(keys, 2, sizeof(int), compare_keys); }
int (*const read_generic)(int) = [](auto) { return read_pair(); };
std::function<int()> make_reader() { return [] { return read_pair(); }; }
extern "C" int poll_device() { return read_pair(); }
extern "C" int unused_by_c() { return read_pair(); }
int on_idle() { return read_pair(); }
static int read_stored() { return read_pair(); }
void store(std::vector<std::function<int()>>& readers) { readers.emplace_back(read_stored); }
CPP
cat >driver.c <<'C'
/* This file does not call unused_by_c. */
int poll_device(void);
C
cat >classes.cpp <<'CPP'
#include <streambuf>
#include "io.hpp"
struct Sink { virtual void flush() = 0; };
struct SocketSink : Sink { void flush() override { read_pair(); } };
struct Connection { ~Connection() { sink->flush(); } Sink* sink; };
struct Buffer : std::streambuf { int underflow() override { return read_pair(); } };
struct PlainBuffer : std::streambuf { int underflow() override { return 0; } };
int peek(PlainBuffer& buffer) { return buffer.underflow(); }
struct Session { Session() { read_pair(); } ~Session(); };
struct Header { Header() : size(read_pair()) {} int size; };
const int first_pair = read_pair();
constexpr int get_limit(bool is_remote) { return is_remote ? read_pair() : 0; }
CPP
cat >bodies.cpp <<'CPP'
#include <mutex>
#include "io.hpp"
std::mutex mutex;
int compute() { return 1; }
int read_guarded() { std::lock_guard guard(mutex); compute(); return read_pair(); }
int read_after_guard() { { std::lock_guard guard(mutex); compute(); } return read_pair(); }
void read_locked() { mutex.lock(); compute(); read_pair(); mutex.unlock(); }
int read_array(int size) { char buffer[size]; compute(); return buffer[0] = read_pair(); }
CPP
cat >declarations.cpp <<'CPP'
#include "io.hpp"
#define DEFINE_GETTERS(name) int get_##name() { return read_pair(); } int is_##name() { return 0; }
DEFINE_GETTERS(port)
int get_address() { return get_port(); }
int is_listening() { return is_port(); }
struct Key { friend int hash_key(Key); };
int hash_key(Key) { return read_pair(); }
int read_first(), read_nothing();
int read_first() { return read_pair(); }
template <class T> int read_value() { return 0; }
template <> int read_value<long>() { return read_pair(); }
struct Reader { ~Reader() { read_value<int>(); } };
CPP
for source in *.cpp driver.c; do
  echo "{\"directory\": \"$PWD\", \"file\": \"$source\", \"command\": \"cc -isystem library -c $source\"}"
done | paste -sd, | sed 's/.*/[&]/' >compile_commands.json
fermata annotate -p . --fix -j1
grep -n suspend ./*.[ch]pp library/*
