// Without --compiler, the tool cannot know which group to lower.
#include "probe.hpp"

[[suspend]] int get_number() {
#ifdef __clang__  // error
  return probe::value(1);
#else
  return probe::value(2);  // error
#endif
}
