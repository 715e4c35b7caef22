// Lowered functions have their own names, which using-declarations and templates still find.
#include "probe.hpp"
using namespace probe;

namespace disk {
[[suspend]] int read(int key) { return value(key); }
}
using disk::read;
static_assert(std::is_same_v<decltype(read), int(int)>);

struct Base {
  [[suspend]] int get(int key) { return value(key); }
  [[suspend]] static int create() { return value(20); }
};
struct Extended : Base {
  using Base::get;
  [[suspend]] int get(const char*) { return value(-1); }
};
struct Hiding : Base {
  int get(int key) { return -key; }
  static int create() { return -20; }
};
struct Functor {
  [[suspend]] int operator()(int key) const { return value(key + 1); }
};
struct Holder { Functor get; };
struct Plain {
  int get(int key) { return key; }
  static int create() { return 0; }
};
template <class T>
struct Private : private T {
  using T::get;
};
template <class T>
struct Derived : T {
  [[suspend]] int call_base() { return T::get(3) + this->get(4); }
};
static_assert(std::is_same_v<decltype(&Functor::operator()), int (Functor::*)(int) const>);

template <class T>
[[suspend]] int call_get(T object) { return object.get(1); }
template <class T>
[[suspend]] int call_create() { return T::create(); }

[[suspend]] void scenario() {
  note(read(1));
  note(call_get(Extended()));
  note(call_get(Hiding()));
  note(call_get(Holder()));
  note(call_get(Plain()));
  note(call_get(Private<Base>()));
  note(call_create<Base>());
  note(call_create<Hiding>());
  note(call_create<Plain>());
  note(Derived<Base>().call_base());
  note(Derived<Plain>().call_base());
}
