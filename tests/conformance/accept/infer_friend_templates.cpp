// The lowered copy of a friend has the access rights of the original.
#include "probe.hpp"
using namespace probe;

template <class T>
class Box {
  template <class U, class Function>
  friend U apply_to_box(const Box<U>& box, Function function);
  template <class Function>
  friend T transform_box(const Box& box, Function function) { return function(box.item_); }
  T item_ = 4;
};

template <class U, class Function>
U apply_to_box(const Box<U>& box, Function function) { return function(box.item_) + 1; }

template <class Source>
class Reader;
template <class Source>
int read_number(Reader<Source>& reader);
template <class Source>
class Reader {
  friend int read_number<>(Reader&);
  Source source_;
};
template <class Source>
int read_number(Reader<Source>& reader) { return reader.source_(2); }

struct Remote {
  [[suspend]] int operator()(int key) const { return value(key); }
};

class Counter {
  template <class Function>
  friend int apply_to_counter(const Counter& counter, Function function);
  int count_ = 6;
};

template <class Function>
int apply_to_counter(const Counter& counter, Function function) { return function(counter.count_); }

[[suspend]] void scenario() {
  const auto fetch = [](int key) { return value(key); };
  note(apply_to_box(Box<int>(), fetch));
  note(apply_to_box(Box<long>(), [](long key) { return -key; }));
  note(transform_box(Box<int>(), fetch));
  note(apply_to_counter(Counter(), fetch));
  Reader<Remote> reader;
  note(read_number(reader));
}
