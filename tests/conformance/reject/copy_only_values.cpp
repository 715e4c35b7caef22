// A value with no move constructor is rejected wherever it cannot be built in place.
#include <fermata/continuation.hpp>
#include "probe.hpp"
using namespace probe;

struct Lease { int* count; ~Lease() { --*count; } };
struct Session { const int& id; Lease lease; int port; };
[[suspend]] Lease acquire();
void keep(Lease);
[[suspend]] void take_pinned(Pinned object) { hop(); note(object.number()); }  // error
template <class T> [[suspend]] void take(T item) { hop(); }  // error
template <class T> struct Sink { [[suspend]] virtual void accept(T item) { hop(); } };  // error
struct ByValue { [[suspend]] void accept(Lease); };
struct ByReference { [[suspend]] void accept(const Lease&); };
template <class T> [[suspend]] void give(T& sink, Lease& lease) { sink.accept(lease); }  // error
struct Remote { [[suspend]] Lease open(); };
struct Local { Lease open(); };
auto open = [name = "file"](auto source) { return source.open(); };
void open_local() { open(Local{}); }  // error

[[suspend]] void scenario() {
  int count = 1;
  Session session{count, Lease{&count}, value(2)};  // error
  keep(acquire());  // error
  take<Lease>(Lease{&count});
  take<int&>(count);
  Sink<Lease> leases;
  Sink<int> numbers;
  ByValue by_value;
  ByReference by_reference;
  give(by_value, session.lease);
  give(by_reference, session.lease);
  open(Remote{});
  fermata::Function<void(const Lease&)> callback = [](Lease lease) { hop(); };  // error
}
