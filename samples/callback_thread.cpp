// suspend_coroutine turns a callback API into a suspend function. The callback runs on another
// thread, and the coroutine still goes on in its own loop.
#include <fermata/fermata.hpp>

#include <exception>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

// A library that knows nothing of coroutines.
class Directory {
 public:
  // Gets null if there is no such key.
  using Callback = std::function<void(const char* value)>;

  ~Directory() {
    for (std::thread& worker : workers_) worker.join();
  }

  void look_up(const std::string& key, Callback callback) {
    workers_.emplace_back(std::move(callback), key == "editor" ? "vi" : nullptr);
  }

 private:
  std::vector<std::thread> workers_;
};

[[suspend]] std::string look_up(Directory& directory, const std::string& key) {
  return fermata::suspend_coroutine<std::string>([&](fermata::Continuation<std::string> caller) {
    directory.look_up(key, [caller = std::move(caller)](const char* value) {
      if (value != nullptr) {
        caller.resume(value);
      } else {
        caller.resume_with_exception(std::make_exception_ptr(std::out_of_range("no such key")));
      }
    });
  });
}

int main() {
  Directory directory;
  const std::thread::id home = std::this_thread::get_id();

  fermata::run_blocking([&] {
    for (const char* key : {"editor", "pager"}) {
      try {
        const std::string value = look_up(directory, key);
        std::cout << key << " is " << value;
      } catch (const std::out_of_range& error) {
        std::cout << key << " failed: " << error.what();
      }
      std::cout << (std::this_thread::get_id() == home ? ", on the main thread\n"
                                                       : ", elsewhere\n");
    }
  });
}
