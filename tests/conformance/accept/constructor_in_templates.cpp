// One construction in a template suspends for some types and is plain for others.
// order: open
#include <optional>
#include <vector>
#include "probe.hpp"
using namespace probe;

struct Remote {
  [[suspend]] explicit Remote(int number) : tag("remote", number) { hop(); }
  Tracked tag;
};

struct Local {
  explicit Local(int number) : tag("local", number) {}
  Tracked tag;
};

template <class T>
[[suspend]] void construct_each_way(int number) {
  [[maybe_unused]] T parenthesized(number);
  [[maybe_unused]] T braced{number + 1};
  [[maybe_unused]] auto temporary = T(number + 2);
  delete new T(number + 3);
  hop();
}

template <class Source>
class Reader {
 public:
  Reader(Source source, const Tracked name, int skipped = 1);
  int token = 0;

 private:
  Tracked name_;
};

template <class Source>
Reader<Source>::Reader(Source source, const Tracked name, int skipped) : name_(name) {
  for (int index = 0; index <= skipped; ++index) token += source();
}

template <class Source>
Reader<Source> make_reader(Source source) {
  return Reader<Source>(source, Tracked("name"));
}

struct Counter {
  template <class... Sources>
  explicit Counter(Sources... sources) {
    total = (sources() + ...);
  }
  int total = 0;
};

int read_from_memory() { return make_reader([] { return 1; }).token + Counter([] { return 2; }).total; }

[[suspend]] void scenario() {
  construct_each_way<Remote>(10);
  construct_each_way<Local>(20);
  construct_each_way<int>(30);
  note(make_reader([] { return value(4); }).token, read_from_memory());
  note(Counter([] { return value(5); }, [] { return 6; }).total);
  std::optional<Remote> optional;
  optional.emplace(40);
  note(optional->tag.number());
}
