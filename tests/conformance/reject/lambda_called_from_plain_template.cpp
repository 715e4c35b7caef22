// The notes lead from the template's call to the reason why the lambda suspends.
#include "probe.hpp"

template <class Callable> int call_plain(Callable callable) { return callable(); }
int number = call_plain([] { return probe::value(1); });  // error
