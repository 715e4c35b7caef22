// Each reference, pointer and view here leads to an object that outlives the code that uses it.
// flags: -g1 -fsanitize=address
#include <fermata/fermata.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

using fermata::Scope;

int total = 0;
void add(std::string_view text) { total += static_cast<int>(text.size()); }
void point_to_total(int*& pointer) { pointer = &total; }

void launch_safely(Scope& scope, const std::vector<std::string>& names,
                   std::vector<std::unique_ptr<int>>& owners) {
  for (const auto& name : names) scope.launch([&] { add(name); });
  const std::vector<std::string> copies = names;
  for (const auto& name : copies) scope.launch([name] { add(name); });
  const std::vector<std::string_view> views{names.front(), "xy"};
  for (const std::string_view view : views) scope.launch([view] { add(view); });
  const std::string_view local_view = copies.front();
  scope.launch([copy = std::string(local_view)] { add(copy); });

  int local = 0;
  int* pointer = &local;
  if (total < 0) pointer = nullptr; else pointer = &total;
  scope.launch([pointer] { *pointer += 1; });
  pointer = &local;
  point_to_total(pointer);
  scope.launch([pointer] { *pointer += 1; });
  const struct { int* local; int* shared; std::string label; } targets{&local, &total, "a"};
  scope.launch([shared = targets.shared, label = targets.label] { *shared += label == "a"; });

  auto moved = std::make_unique<int>(1);
  int* const raw = moved.get();
  scope.launch([raw, owner = std::move(moved)] { total += *raw; });
  auto stored = std::make_unique<int>(1);
  scope.launch([&number = *stored] { total += number; });
  owners.push_back(std::move(stored));
  const auto shared = std::make_shared<int>(1);
  scope.launch([&number = *shared, shared] { total += number; });

  const auto start = [&scope](const std::string& text) { scope.launch([&text] { add(text); }); };
  start(names.back());
  scope.launch(fermata::Start::undispatched, [&local] { local = 1; });
  total += local;
}

auto stream_lengths(const std::vector<std::string>& names, int extra) {
  const std::string& first = names.front();
  return fermata::flow<int>([&first, extra](auto& send) { send(static_cast<int>(first.size()) + extra); });
}

[[suspend]] int get_one() { return 1; }

void start_without_suspending() {
  int number = 0;
  fermata::start_coroutine([&] { total += number = get_one(); }, [](const auto&) {});
}

void start_and_poll() {
  fermata::ManualLoop loop([] { return fermata::Ticks{0}; });
  int number = 1;
  fermata::start_coroutine(loop, [&] { total += number; }, [](const auto&) {});
  loop.poll();
}

int main() {
  const std::vector<std::string> names{"a", "bc"};
  std::vector<std::unique_ptr<int>> owners;
  fermata::run_blocking([&](Scope& scope) {
    launch_safely(scope, names, owners);
    stream_lengths(names, 1).on_each([](int length) { total += length; }).launch_in(scope);
  });
  start_without_suspending();
  start_and_poll();
  return total == 23 ? 0 : 1;
}
