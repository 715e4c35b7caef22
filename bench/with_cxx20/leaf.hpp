// What may suspend. It is an awaiter, so it needs no frame.
#pragma once

#include <coroutine>

#include "../peer.hpp"
#include "task.hpp"

namespace bench::BENCH_FRAMES {

inline std::coroutine_handle<> waiter;
inline int sent = 0;

struct Wait : std::suspend_always {
  static void await_suspend(std::coroutine_handle<> caller) { waiter = caller; }
  static int await_resume() { return sent; }
};

struct Leaf {
  bool await_ready() {
    waits = must_wait();
    return !waits;
  }
  static void await_suspend(std::coroutine_handle<> caller) { waiter = caller; }
  [[nodiscard]] int await_resume() const { return waits ? sent : n; }

  int n;
  bool waits = false;
};

// Defined in elsewhere.cpp. Each gives one more than the leaf.
Task<int> far_call(int n);

struct Source {
  virtual Task<int> read(int n) = 0;

 protected:
  ~Source() = default;
};
Source& far_source();

}  // namespace bench::BENCH_FRAMES
