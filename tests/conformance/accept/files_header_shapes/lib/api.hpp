#ifndef API_HPP
#define API_HPP
#if __has_include("detail.hpp")
#include "detail.hpp"
#endif

[[suspend]] int from_other_file();
[[suspend]] inline int counted(int step = 1) {
  static int count = 0;
  probe::hop();
  return count = step < 0 ? 0 : count + step;
}
[[suspend]] static int own_count() { return probe::value(detail::base) + 1; }
inline const auto shared_lambda = [](int n) { return probe::value(n) + 1; };

template <class T>
struct Generic {
  [[suspend]] T get();
};
template <class T>
T Generic<T>::get() {
  return probe::value(sizeof(T)) + 1;
}
extern template struct Generic<int>;
#endif  // no line break follows