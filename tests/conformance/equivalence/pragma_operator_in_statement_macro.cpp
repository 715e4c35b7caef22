// A _Pragma stays at its position when the macro invocation around it is expanded.
#include "probe.hpp"
using namespace probe;

#define NOTE_PACKED_SIZE(number) \
  _Pragma("pack(push, 2)") struct Packed { char kind; int length; }; _Pragma("pack(pop)") note(sizeof(Packed), number)
[[suspend]] void scenario() {
  NOTE_PACKED_SIZE(value(1));
  struct Natural { char kind; int length; };
  _Pragma("pack(push, 1)")
  struct Tight { char kind; int length; };
  _Pragma("pack(pop)")
  hop();
  note(sizeof(Natural), sizeof(Tight));
}
