// Traits and noexcept see the declared signature of every kind of suspend callable.
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include "probe.hpp"
using namespace probe;

struct Functor {
  [[suspend]] int operator()(int n) const noexcept { return n; }
  [[suspend]] std::string operator()(const char* text) && { hop(); return text; }
};
template <class T> [[suspend]] auto sized(const T& item) noexcept(sizeof(T) < 8) -> decltype(item.size()) { return item.size(); }
template <class T, class = void> constexpr bool has_size = false;
template <class T> constexpr bool has_size<T, std::void_t<decltype(sized(std::declval<T>()))>> = true;
template <class F> [[suspend]] int dispatch(F function) {
  if constexpr (std::is_invocable_v<F, int, int>) return function(1, 2);
  else if constexpr (std::is_invocable_r_v<int, F&, int>) return function(1);
  else return static_cast<int>(function());
}
int plain_user(const decltype(value(0)) n) { return n + static_cast<int>(sizeof(make(""))) * 0; }

[[suspend]] void scenario() {
  auto none = [] { return value(0); };
  auto one = [](int n) noexcept { return n; };
  auto two = [](auto a, auto b) { return value(a + b); };
  auto changing = [n = 0]() mutable { return value(++n); };
  static_assert(std::is_nothrow_invocable_v<Functor, int> && !std::is_invocable_v<Functor&, const char*>);
  static_assert(std::is_same_v<std::invoke_result_t<Functor, const char*>, std::string>);
  static_assert(has_size<std::string> && !has_size<int> && !noexcept(sized(std::string())) && !noexcept(none()));
  static_assert(!std::is_invocable_v<const decltype(changing)&> && !std::is_invocable_v<decltype(none), int>);
  static_assert(std::is_copy_constructible_v<decltype(two)> && std::is_trivially_copyable_v<decltype(changing)>);
  static_assert(std::is_same_v<decltype(two(1, 2)), int> && !std::is_invocable_v<decltype(two), int>);
  
  note(dispatch(none));
  note(dispatch(one));
  note(dispatch(two));
  note(dispatch(changing));
  note(dispatch(Functor()), plain_user(1));
}
