// Each job reaches a local of its scope's body through a reference, a pointer, a view or a closure.
#include <fermata/fermata.hpp>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

using fermata::Scope;
template <class... Values> void use(const Values&...) {}
std::vector<std::string> load_names();
bool choose();
int global;

void through_references(Scope& scope, int& outer) {
  std::vector<std::string> names;
  std::map<int, std::string> table;
  int local = 0, numbers[2] = {};
  for (const auto& name : names) scope.launch([&] { use(name); });  // error
  for (const auto& name : load_names()) scope.launch([&name] { use(name); });  // error
  for (auto& [key, text] : table) scope.launch([&text = text] { use(text); });  // error
  for (int& number : numbers) scope.launch([&number] { use(number); });  // error
  int& chosen = choose() ? outer : local;
  scope.launch([&chosen] { use(chosen); });  // error
  const std::string& extended = std::string("text");
  scope.launch([&extended] { use(extended); });  // error
  scope.launch([&first = names.front()] { use(first); });  // error
}

void through_pointers(Scope& scope) {
  struct Request { int* counter; int id; };
  int local = 0;
  auto owned = std::make_unique<int>();
  int* pointer = &global;
  if (choose()) pointer = &local;
  scope.launch([pointer] { use(pointer); });  // error
  scope.launch([raw = owned.get()] { use(raw); });  // error
  const Request request{&local, 1};
  scope.launch([request] { use(request); });  // error
  std::vector<int*> pointers;
  pointers.push_back(&local);
  scope.launch([pointers] { use(pointers); });  // error
  for (int* each : pointers) scope.launch([each] { use(each); });  // error
  Scope* const alias = &scope;
  alias->launch([&local] { use(local); });  // error
}

void through_views(Scope& scope, std::string text) {
  const std::string_view view = text;
  scope.launch([=] { use(view); });  // error
  scope.launch([tail = view.substr(1)] { use(tail); });  // error
  scope.launch([characters = text.c_str() + 1] { use(characters); });  // error
  scope.launch([position = text.begin() + 1] { use(position); });  // error
  scope.launch([wrapper = std::cref(text)] { use(wrapper); });  // error
  scope.launch([expired = std::string_view(text + "!")] { use(expired); });  // error
}

struct Worker {
  explicit Worker(int& counter) : counter_(counter) {}
  void operator()() const { ++counter_; }
  int& counter_;
};

void through_closures(Scope& scope) {
  int local = 0;
  const auto increment = [&local] { ++local; };
  scope.launch([increment] { increment(); });  // error
  const std::function<void()> erased = increment;
  scope.async([erased] { erased(); });  // error
  scope.launch(Worker(local));  // error
  const auto start = [&scope](int& counter) { scope.launch([&counter] { ++counter; }); };  // error
  start(local);
  const auto start_copy = [&scope, local] { scope.launch([&local] { use(local); }); };  // error
  start_copy();
}

void through_getter(Scope& scope) {
  struct User {
    const std::string& get_name() const { return name; }
    std::string name;
  } user;
  auto print = [name = std::string_view(user.get_name())] { use(name); };  // error
  scope.launch(std::move(print));
}
