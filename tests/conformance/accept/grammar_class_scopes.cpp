// Names from class scope: nested types, statics, inherited members and out-of-line definitions.
// order: open
#include <string>
#include <vector>
#include "probe.hpp"
using namespace probe;

namespace shop {
class Cart {
  struct Line { std::string name; int count = default_count; };
  enum State { open, closed };
  static constexpr int default_count = 2;
  static inline int carts = 0;
  std::vector<Line> lines_;
  mutable int reads_ = 0;
  State state_ = open;
  [[suspend]] Line line(int count = default_count) const;
  [[suspend]] State close();
 public:
  class Cursor;
  [[suspend]] auto add() -> decltype(lines_.size());
  [[suspend]] Cart& operator()(int count) & { lines_.push_back(line(count)); return *this; }
  [[suspend]] int operator()() && { return value(close()); }
  [[suspend]] static Cart* identity(Cart* cart) noexcept(noexcept(cart->add())) { hop(); return cart; }
};
class Cart::Cursor {
 public:
  [[suspend]] int read(const Cart& cart) { Line copy = cart.line(); hop(); return copy.count + cart.reads_; }
};
}
shop::Cart::Line shop::Cart::line(int count) const { ++reads_; return {"line", value(count)}; }
auto shop::Cart::close() -> State { hop(); return state_ = closed; }
auto ::shop::Cart::add() -> decltype(lines_.size()) {
  Line first = line(), second{"second"};
  decltype(state_) state = state_;
  lines_.insert(lines_.end(), {first, line(carts * 0), second});
  return lines_.size() + state;
}
struct Base { protected: int shared = 1; [[suspend]] int guarded() { return value(shared); } };
struct Derived : private Base {
  using Base::Base;
  [[suspend]] int run() { int shared = value(2); return guarded() + Base::shared + shared + this->Base::guarded(); }
  [[suspend]] void end() { hop(); delete this; }
};

[[suspend]] void scenario() {
  shop::Cart cart;
  note(cart.add());
  note(shop::Cart::Cursor().read(cart(1)(2).operator()(3)));
  note(std::move(*cart.identity(&cart))());
  note(Derived().run());
}
