// std: c++2b
// Kinds of declaration that the contract does not name.
#include "probe.hpp"
using namespace probe;

using Signature = void();
[[suspend]] Signature through_typedef;  // error
struct Object { [[suspend]] void member(this Object& self); };  // error
auto lambda = []() static { hop(); };  // error
