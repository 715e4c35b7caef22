// Dependent types in declarations, casts, loops and handlers.
// order: open
#include <array>
#include <list>
#include <map>
#include <string>
#include <type_traits>
#include <vector>
#include "probe.hpp"
using namespace probe;

template <class C> [[suspend]] auto walk(C& items) {
  typename C::value_type first = *items.begin(), *at = &first;
  typename C::size_type count{};
  using Iterator = typename C::iterator;
  for (Iterator i = items.begin(), end(items.end()); i != end; ++i) count += static_cast<decltype(count)>(value(1));
  constexpr bool small = sizeof(first) < 8;
  const std::size_t width = sizeof(first);
  std::array<char, small ? 1 : 2> tag{};
  char bytes[width] = {};
  C copy(items), empty{}, listed{first, *at};
  hop();
  return count + copy.size() + empty.size() + listed.size() + tag.size() + sizeof bytes;
}
template <class T> [[suspend]] int hold(T item) {
  T copy = item;
  const T& reference = T(item);
  T array[2] = {item, copy};
  auto&& forwarded = static_cast<T&&>(copy);
  std::conditional_t<std::is_scalar_v<T>, T, const T&> either = item;
  struct Pair { T first; int second; } pair{item, value(1)};
  hop();
  return (reference == array[1]) + (forwarded == either) + (pair.first == item) + pair.second;
}
template <class T> [[suspend]] int through(T item) { T alias = item; hop(); alias += 1; return alias; }
template <class T, class... A> [[suspend]] T build(A... parts) { T made(value(parts)...); hop(); return T{made}; }
template <class E> [[suspend]] int caught(E error) {
  try { hop(); throw error; } catch (E copy) { hop(); return copy == error; }
}
template <class T> [[suspend]] int chosen(T key) {
  switch (hop(), key) { case T(1): return value(1); default: break; }
  if (auto same = key; truth(same == key)) return 2;
  return 3;
}
enum class Key { a, b };

[[suspend]] void scenario() {
  std::vector<int> numbers{1, 2};
  std::list<std::string> words{"a"};
  std::map<int, int> table{{1, 2}};
  note(walk(numbers), walk(words), walk(table));
  note(hold(1), hold(std::string("s")), hold(&numbers), hold(2.5L));
  int n = 1;
  note(through(n), through<int&>(n), n);
  note(build<int>(1), build<std::string>(2, 65), build<std::pair<int, int>>(1, 2).second, build<long>());
  note(caught(1), caught(std::string("error")), chosen(1), chosen(Key::a), chosen('c'));
}
