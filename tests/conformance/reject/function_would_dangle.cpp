// The std::string would die while the generic lambda waits.
#include <fermata/continuation.hpp>
#include <string>

#include "probe.hpp"

fermata::Function<void(int, const char*)> stored =
    [](auto n, const std::string& text) { probe::note(probe::value(n), text); };  // error
