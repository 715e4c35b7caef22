// Non-type and template parameters, partial specialisations, member templates and SFINAE.
// order: open
#include <array>
#include <type_traits>
#include <utility>
#include <vector>
#include "probe.hpp"
using namespace probe;

template <int N> [[suspend]] int count_down() { return value(N) + count_down<N - 1>(); }
template <> [[suspend]] int count_down<0>() { return 0; }
template <auto V> [[suspend]] auto constant() { hop(); return V; }
template <template <class...> class Box, class T = int> [[suspend]] Box<T> boxed(T item) { Box<T> box; box.push_back(value(item)); return box; }
template <class T, std::size_t N> [[suspend]] T sum(const T (&items)[N]) { T total{}; for (const T& item : items) total += value(item); return total; }
template <class T> [[suspend]] std::enable_if_t<std::is_integral_v<T>, int> kind(T) { return value(1); }
template <class T> [[suspend]] std::enable_if_t<!std::is_integral_v<T>, int> kind(T) { return value(2); }
template <class T> [[suspend]] auto size_of(const T& item, int) -> decltype(item.size()) { hop(); return item.size(); }
template <class T> [[suspend]] int size_of(const T&, long) { return value(-1); }
template <std::size_t... I> [[suspend]] std::array<int, sizeof...(I)> indices(std::index_sequence<I...>) { return {value(I)...}; }

template <class T> struct Holder {
  struct Nested { [[suspend]] T get(); };
  template <class U> [[suspend]] U as() const;
  template <class U> struct Deep { template <class V> [[suspend]] static auto mix(U u, V v) { hop(); return T(1) + u + v; } };
  [[suspend]] void never_used() { hop(); T::no_such_member(); }
  [[suspend]] int special() { return value(0); }
  T held;
};
template <class T> T Holder<T>::Nested::get() { return T(value(3)); }
template <class T> template <class U> U Holder<T>::as() const { hop(); return static_cast<U>(held); }
template <> int Holder<char>::special() { return value(1); }
template <class T> struct Holder<T*> { int special() { return 2; } };
template <class T> struct Child : Holder<T> {
  using Holder<T>::special;
  [[suspend]] int all() {
    typename Holder<T>::Nested nested;
    return this->template as<int>() + special() + Holder<T>::special() + nested.get() +
           Holder<T>::template Deep<int>::template mix<long>(1, 2);
  }
};
template <class H> [[suspend]] int ask(H holder) { return holder.special() + 10; }

[[suspend]] void scenario() {
  note(count_down<3>());
  note(constant<'a'>(), constant<5L>());
  note(boxed<std::vector>(4)[0]);
  note(sum({1, 2, 3}));
  note(kind(1), kind(1.0));
  note(size_of(std::vector<int>(2), 0), size_of(3, 0));
  note(indices(std::make_index_sequence<3>())[2], indices(std::index_sequence<>()).size());
  note(Child<int>{{4}}.all());
  note(ask(Holder<int>{}), ask(Holder<char>{}), ask(Holder<int*>{}));
}
