// A constructor is not inferred if its class has a destructor. A note names the instantiation.
#include "probe.hpp"

template <class Callable> struct Cache {
  explicit Cache(Callable load) { load(); }  // error
  ~Cache() {}
};
[[suspend]] void scenario() { Cache cache([] { probe::hop(); }); }
