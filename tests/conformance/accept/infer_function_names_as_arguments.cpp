// The name of a suspend function binds to a deduced template parameter.
// order: open
#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <tuple>
#include <vector>
#include "probe.hpp"
using namespace probe;

#define TRACE(expression) note(#expression, expression)

[[suspend]] bool is_less(int left, int right) { return truth(left < right); }
[[suspend]] int add(int left, const int& right) noexcept(false) { return value(left + right); }
[[suspend]] static void print_text(const std::string& text) { note(text, value(0)); }
template <class T>
[[suspend]] T double_value(T number) { return value(2) * number; }
int negate_value(int number) { return -number; }

struct Client {
  virtual ~Client() = default;
  [[suspend]] virtual int fetch(int key) const { return value(base + key); }
  [[suspend]] Tracked rename(Tracked name) & { return hop(), name; }
  [[suspend]] bool is_ready() const { return truth(base > 10); }
  [[suspend]] static int get_default(int key) { return value(key); }
  int base = 10;
};

struct Proxy : Client {
  int fetch(int key) const override { return value(-key); }
};

template <class Function>
int apply_twice(Function function, int number) { return function ? function((*function)(number)) : 0; }

template <class Function>
int apply_either(bool use_first, Function first, Function second) { return (use_first ? first : second)(1); }

template <class Object, class Method>
int call_method(const Object& object, Method method) { return (object.*method)(1) + ((&object)->*method)(2); }

[[suspend]] void scenario() {
  std::vector<int> numbers{3, 1, 2};
  std::sort(numbers.begin(), numbers.end(), is_less);
  note(std::accumulate(numbers.begin(), numbers.end(), 0, &add));
  const char* const texts[] = {"a text that is converted to a temporary string"};
  std::for_each(std::begin(texts), std::end(texts), print_text);
  note(apply_twice(value, 1), apply_twice(double_value<int>, 3));
  note(apply_twice(negate_value, 4), apply_either(false, value, Client::get_default));
  note(std::apply(add, std::make_pair(5, 6)));
  note(std::ref(add)(7, 8));
  TRACE(std::invoke(add, 9, 10));

  Client client;
  const auto proxy = std::make_unique<Proxy>();
  note(std::invoke(&Client::fetch, &client, 1));
  note(std::invoke(&Client::fetch, proxy, 2));
  note(std::invoke(&Client::fetch, std::cref(client), 3));
  note(std::invoke(&Client::rename, client, Tracked("name")).name());
  note(call_method(*proxy, &Client::fetch));
  std::vector<Client> clients(2);
  note(std::count_if(clients.begin(), clients.end(), std::mem_fn(&Client::is_ready)));
  note(std::bind(&Client::fetch, &client, std::placeholders::_1)(4));
}
