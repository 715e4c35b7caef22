// A by-value argument with no move constructor is built once, where the caller keeps it.
#include <functional>
#include <optional>
#include <utility>
#include "probe.hpp"
using namespace probe;

struct Legacy {
  Legacy(int id) : id(id) { note("construct ", id); }
  Legacy(const Legacy& other) : id(other.id + 100) { note("copy ", other.id); }
  ~Legacy() { note("destroy ", id); }
  int id;
};
struct Wrapper { Legacy member; };

[[suspend]] Legacy create(int id) { hop(); return Legacy(id); }
[[suspend]] int consume(Legacy item);
int consume(const Legacy item) {
  static_assert(std::is_same_v<decltype(item), const Legacy>);
  hop();
  return item.id;
}
[[suspend]] int consume_default(Legacy item = 9) { return value(item.id); }
[[suspend]] void consume_unnamed(Wrapper) { hop(); }
[[suspend]] int consume_optional(std::optional<Legacy> item) { hop(); return item->id; }
[[suspend]] Legacy pass_through(Legacy item) { hop(); return item; }
template <class T>
[[suspend]] int consume_any(T item) { hop(); return sizeof(item); }
template <class... T>
[[suspend]] int consume_all(T... items) { hop(); return (items.id + ...); }
template <class T>
[[suspend]] int forward_any(T&& item) { return consume_any(std::forward<T>(item)) + 1; }

struct Sink {
  [[suspend]] virtual int accept(Legacy item) = 0;
};
struct Counter : Sink {
  int accept(Legacy item) override { return value(item.id); }
};

[[suspend]] void scenario() {
  const Legacy named(1);
  note(consume(named));
  note(consume(2));
  note(consume(create(3)));
  note(consume_default());
  consume_unnamed(Wrapper{4});
  note(consume_optional(std::optional<Legacy>(std::in_place, 5)));
  note(pass_through(6).id);
  note(consume_any(named));
  note(consume_any(7));
  note(consume_all(named));
  note(forward_any(named));
  note(forward_any(8.0));
  Counter counter;
  note(static_cast<Sink&>(counter).accept(10));
  auto lambda = [](Legacy item) { return value(item.id); };
  auto result = lambda(named);
  note(result);
}
