// The ways to declare a suspend function: specifiers, linkage, friends and redeclarations.
// order: open
#include <string>
#include "probe.hpp"
using namespace probe;

namespace outer {
inline namespace v1 { [[suspend]] int versioned(int n = 4); }
namespace { [[suspend]] static inline int internal(void) { return value(1); } }
}
[[suspend]] int outer::v1::versioned(int n) { return value(n) + internal(); }
extern "C++" { [[suspend]] extern int linked(int, int = 2); }
int linked(int a = 1, int);
int linked(const int a, int b) { hop(); return a + b; }
extern "C" [[suspend]] int from_c(int);
extern "C" {
[[suspend]] static int in_c_block() { return value(1) + 1; }
int from_c(int n) { return value(n) + in_c_block(); }
}
[[suspend]] int first(int), second(long);
int first(int) { return value(1); }
int second(long n) { return value(static_cast<int>(n)); }
int after_name [[suspend]] (int n) { return value(n) + 1; }
[[nodiscard, suspend, deprecated("old")]] int several_attributes();
[[using fermata: suspend]] unsigned long long int const_qualified() throw() { return 3; }
[[suspend]] int deleted(double) = delete;
[[suspend]] int deleted(int n) { return value(n); }
[[suspend]] const std::string constant() { hop(); return "constant"; }
[[suspend]] struct Point* elaborated(struct Point* point) { hop(); return point; }
[[noreturn]] [[suspend]] void fail() { hop(); throw 5; }

class Safe;
[[suspend]] int declared(Safe&);
class Safe {
  int secret = 6;
  [[suspend]] friend int hidden(const Safe& safe) { return value(safe.secret); }
  friend int linked(int, int);
  friend int declared(Safe&);
  template <class T> [[suspend]] friend T generic(Safe& safe, T offset) { hop(); return safe.secret + offset; }
 public:
  [[suspend]] int qualified() const volatile& { hop(); return secret; }
  [[suspend]] static int shared() noexcept(false) { return value(2); }
};
int declared(Safe& safe) { return value(safe.secret) + 1; }
union Cell {
  int n;
  [[suspend]] int read() { hop(); return n; }
};

[[suspend]] int must_not_return(bool ok) {
  if (ok) return 1;
  fail();
}

[[suspend]] void scenario() {
  note(outer::versioned());
  note(linked(), from_c(2));
  note(first(0) + second(2));
  note(after_name(1), const_qualified());
  note((deleted)(3));
  note(constant());
  note(elaborated(nullptr) == nullptr);
  Safe safe;
  note(hidden(safe));
  note(declared(safe));
  note(generic(safe, 1.5));
  note(safe.qualified());
  note(safe.Safe::shared());
  note(Cell{4}.read());
  [[suspend]] int block_scope(int);
  note(block_scope(3));
  try { note(must_not_return(false)); } catch (int n) { note(n); }
}
int block_scope(int n) { return value(n) * 2; }
