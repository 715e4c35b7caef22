// Nothing waits for these coroutines before the locals that they refer to are destroyed.
#include <fermata/fermata.hpp>
#include <cstdio>
#include <string>
#include <vector>

[[suspend]] void send(const char* text);
void ignore(const fermata::Result<void>& result);

void suspends(std::string text) {
  fermata::start_coroutine([&] { send(text.c_str()); }, ignore);  // error
  std::puts("started");
}
void is_queued(fermata::ThreadPool& pool) {
  int count = 0;
  fermata::start_coroutine(pool, [pointer = &count] { ++*pointer; }, ignore);  // error
}
void in_completion() {
  bool is_done = false;
  fermata::start_coroutine([] { send(""); }, [&is_done](const auto&) { is_done = true; });  // error
}
void in_loop(fermata::ManualLoop& loop) {
  for (int index = 0; index < 3; ++index) {
    const std::vector<std::string> names{"first", "second"};
    for (const auto& name : names) fermata::start_coroutine(loop, [&] { send(name.c_str()); }, ignore);  // error
  }
  loop.poll();
}
