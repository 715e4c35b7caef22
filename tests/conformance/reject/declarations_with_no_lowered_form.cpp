// Declarations whose lowered overload cannot be written.
#include "probe.hpp"
using namespace probe;

int first [[suspend]] (), plain();  // error

class Factory {
  struct Hidden { virtual ~Hidden(); };
 public:
  struct Product : Hidden {};
  [[suspend]] virtual Hidden* create();
};
struct Workshop : Factory { Product* create() override; };  // error

[[suspend]] auto count_down(int count) {  // error
  struct Result { int steps; };
  if (count == 0) return Result{0};
  hop();
  return Result{count_down(count - 1).steps + 1};
}

struct Remote { [[suspend]] int get(); };
struct Local { int get(); };
template <class T> struct Proxy : private T { using T::get; };  // error
Proxy<Remote> remote;
Proxy<Local> local;
