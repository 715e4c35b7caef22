// The peer of sequences and flows: the least that a C++20 generator of numbers can be.
#pragma once

#include <coroutine>
#include <cstddef>
#include <iterator>

#include "task.hpp"

namespace bench::BENCH_FRAMES {

class Generator {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct promise_type : Frames {
    Generator get_return_object() { return Generator(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int number) noexcept {
      current = number;
      return {};
    }
    void return_void() noexcept {}
    void unhandled_exception() { throw; }

    int current = 0;
  };

  struct Iterator {
    using value_type = int;
    using difference_type = std::ptrdiff_t;

    int operator*() const { return handle.promise().current; }
    Iterator& operator++() {
      handle.resume();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return handle.done(); }

    Handle handle;
  };

  Generator(const Generator&) = delete;
  Generator& operator=(const Generator&) = delete;
  ~Generator() { handle_.destroy(); }

  [[nodiscard]] Iterator begin() const { return ++Iterator{handle_}; }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

 private:
  explicit Generator(Handle handle) : handle_(handle) {}

  Handle handle_;
};

// One that can yield all of another, in constant time per element, as std::generator can.
class NestedGenerator {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct Enter : std::suspend_always {
    Handle await_suspend(Handle outer) const noexcept;
    Handle inner;
  };

  struct Leave : std::suspend_always {
    std::coroutine_handle<> await_suspend(Handle inner) const noexcept;
  };

  struct promise_type : Frames {
    NestedGenerator get_return_object() { return NestedGenerator(innermost); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    Leave final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int number) const noexcept {
      root->current = number;
      return {};
    }
    Enter yield_value(const NestedGenerator& inner) noexcept { return {{}, inner.handle_}; }
    void return_void() noexcept {}
    void unhandled_exception() { throw; }

    promise_type* root = this;
    Handle outer;
    Handle innermost = Handle::from_promise(*this);
    int current = 0;
  };

  NestedGenerator(const NestedGenerator&) = delete;
  NestedGenerator& operator=(const NestedGenerator&) = delete;
  ~NestedGenerator() { handle_.destroy(); }

  // False at the end.
  [[nodiscard]] bool advance() const {
    handle_.promise().innermost.resume();
    return !handle_.done();
  }
  [[nodiscard]] int current() const { return handle_.promise().current; }

 private:
  explicit NestedGenerator(Handle handle) : handle_(handle) {}

  Handle handle_;
};

inline NestedGenerator::Handle NestedGenerator::Enter::await_suspend(Handle outer) const noexcept {
  inner.promise().outer = outer;
  inner.promise().root = outer.promise().root;
  return outer.promise().root->innermost = inner;
}

inline std::coroutine_handle<> NestedGenerator::Leave::await_suspend(Handle inner) const noexcept {
  if (!inner.promise().outer) return std::noop_coroutine();
  return inner.promise().root->innermost = inner.promise().outer;
}

// Defined in elsewhere.cpp.
Generator far_generator(int end);
Generator far_tripled(const Generator& numbers);
Generator far_evens(const Generator& numbers);

}  // namespace bench::BENCH_FRAMES
