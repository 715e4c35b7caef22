#pragma once
#include <map>
#include <type_traits>

#include "probe.hpp"

inline int plain(int n) { return n + 1; }
struct Waits {
  [[suspend]] int operator()(int n) const { return probe::value(n); }
};

template <class F>
[[suspend]] int counted(F function, int n) {
  using Cache = std::map<int, int>;
  static const int limit = sizeof(F) + 2;
  static_assert(limit > 2);
  static int calls = 0, table[limit];
  static Cache cache;
  static const int first = n;
  thread_local std::string per_thread = "initialised";
  if (n < 0) return calls = table[0] = 0, cache.clear(), first;
  const int result = function(n);
  const auto count = [] { static int seen; return seen = calls; };
  decltype(calls) copy = ++calls;
  ++copy,  ++table[0];
  cache[n] = result;
  probe::note(calls, " ", cache.size(), " ", first, " ", table[0], " ", count(), per_thread);
  return result;
}

template <class F>
[[suspend]] int forwarded(F function, int n) {
  if (n == 0) return 100;
  if constexpr (std::is_class_v<F>) {
    return probe::value(n + sizeof function);
  } else {
    return function(n);
  }
}

[[suspend]] void from_other_file();
