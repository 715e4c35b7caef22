// Handlers inside handlers, loops and callees; the current exception is always the right one.
#include <exception>
#include <stdexcept>
#include <string>
#include "probe.hpp"
using namespace probe;

struct Error : std::runtime_error { Error(const char* text) : runtime_error(text), trace(text) {} Tracked trace; };
struct Left { int left = 1; virtual ~Left() = default; };
struct Both : Left, Error { Both() : Error("both") {} };
std::string current() { try { throw; } catch (const std::exception& error) { return error.what(); } catch (...) { return "other"; } }
[[suspend]] std::string look() { hop(); return current(); }
[[suspend]] void deep(int n) {
  try { throw Error(n == 0 ? "zero" : "more"); } catch (const Error& error) {
    if (n > 0) deep(n - 1);
    note(look(), error.what());
  }
}
[[suspend]] int in_loop() {
  int seen = 0;
again:
  for (int i = 0; i < 3; ++i) {
    try {
      try { if (truth(i != 1)) throw Error("inner"); } catch (Error& error) {
        const Error* address = &error;
        hop();
        try { throw; } catch (Error& same) { hop(); note(&same == address); if (seen++ == 0) goto again; if (i == 0) continue; throw Both(); }
      }
    } catch (Error& sliced) { hop(); note(sliced.what(), dynamic_cast<Left*>(&sliced) != nullptr); break; }
  }
  return seen;
}
[[suspend]] void scenario() {
  deep(2);
  note(in_loop());
  try { throw Error("outer"); } catch (...) {
    auto lambda = [] { try { hop(); throw 1; } catch (int) { note(look()); } return look(); };
    note(lambda());
    std::exception_ptr kept = std::current_exception();
    hop();
    note(kept == std::current_exception());
  }
}
