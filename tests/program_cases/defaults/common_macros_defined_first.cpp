// The public headers compile after the macros of Qt, X11 and windows.h, and leave them defined.
// flags: -Wall -Wextra -Wno-attributes -Werror
#define emit
#define slots
#define signals public
#define forever for (;;)
#define foreach(variable, container) for (variable : container)

#define None 0L
#define Status int
#define Bool int
#define Success 0
#define Always 2
#define True 1
#define False 0

// libstdc++ undefines min and max in the first header that is included.
#include <cstddef>
#define interface struct
#define near
#define far
#define small char
#define IN
#define OUT
#define ERROR 0
#define Yield()
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))

#include <fermata/asio.hpp>
#include <fermata/coro.hpp>
#include <fermata/debug.hpp>
#include <fermata/fermata.hpp>
#include <fermata/test.hpp>

#if !defined(emit) || !defined(slots) || !defined(Yield) || None != 0 || min(2, 3) + max(2, 3) != 5
#error "a macro was not restored"
#endif

[[suspend]] int main() {
  const auto pair = fermata::flow<int>([](auto& send) -> void {
    send(1);
    fermata::yield();
    send(2);
  });
  const fermata::SharedFlow<int> events(1);
  events.send(7);
  if (events.first() != 7) return 2;
  const auto repeat_pair = [pair](int) { return pair; };
  return fermata::flow_of(1, 2).flat_map_merge(repeat_pair).to_vector().size() == 4 ? 0 : 1;
}
