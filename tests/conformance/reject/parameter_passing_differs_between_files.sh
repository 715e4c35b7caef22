# Another file could lower count_calls<int> with another signature, and so with another static.
cat > count_calls.hpp <<'END'
[[suspend]] void pause_once();
template <class T> [[suspend]] int count_calls(T item) {
  static int call_count = 0;
  pause_once();
  return ++call_count;
}
END
cat > main.cpp <<'END'
#include "count_calls.hpp"
struct Guard { ~Guard(); };
[[suspend]] int count_both() { return count_calls(1) + count_calls(Guard()); }
END
fermata main.cpp -o lowered.cpp -- -std=c++17
