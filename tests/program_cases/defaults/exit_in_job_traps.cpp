// Expected: std::exit in a job of a global pool ends the program with its status.
#include <fermata/fermata.hpp>

#include <cstdio>
#include <cstdlib>

fermata::ThreadPool pool(2);

[[suspend]] int main() {
  fermata::with_context(pool, [] {
    std::puts("result written");
    std::exit(0);
  });
}
