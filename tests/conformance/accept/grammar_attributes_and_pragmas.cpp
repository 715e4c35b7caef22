// Attributes and pragmas on functions, parameters, locals and statements.
#include <string>
#include "probe.hpp"
using namespace probe;

[[suspend]] __attribute__((noinline, cold)) int first([[maybe_unused]] int unused, __attribute__((unused)) std::string text) { return value(1) + 1; }
[[gnu::always_inline]] [[suspend]] inline int second(int n) { return value(n) + 1; }
[[suspend]] [[gnu::nonnull(1)]] [[nodiscard]] int third(const char* __restrict text) { hop(); return *text; }
[[suspend]] __attribute__((visibility("hidden"), weak)) int fourth() { return value(4) + 1; }
[[suspend]] int renamed(int) __attribute__((warn_unused_result));
int renamed(int n) { return value(n) + 1; }
struct [[nodiscard]] Status { int code; };
[[suspend]] Status status() { return {value(0)}; }

[[suspend]] void scenario() {
  [[maybe_unused]] int spare = value(1);
  int other [[maybe_unused]] = value(2), * [[gnu::unused]] pointer = &spare;
  __attribute__((aligned(32))) char buffer[4] = "abc";
  alignas(long) alignas(16) char both = 'b';
  __extension__ long long wide = value(3);
  __typeof__(wide) same = value(4);
#pragma GCC unroll 2
  for (int i = 0; i < 2; ++i) hop();
#pragma GCC unroll 2
  for (int i = 0; i < 2; ++i) note(i);
#pragma pack(push, 1)
  struct Packed { char a; int b; };
#pragma pack(pop)
  hop();
  if (__builtin_expect(truth(true), 1)) note(sizeof(Packed));
  int sum = 0;
  note(__builtin_add_overflow(value(1), value(2), &sum));
  note(sum, buffer, both, wide, same, reinterpret_cast<unsigned long>(buffer) % 32);
  note(first(0, ""));
  note(second(1));
  note(third("a"));
  note(fourth());
  note(renamed(1));
  (void)status();
  if (truth(false)) __builtin_unreachable();
}
