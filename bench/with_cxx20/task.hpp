// The peer: a lazy C++20 task with symmetric transfer, which carries values and exceptions.
#pragma once

#include <coroutine>
#include <cstddef>
#include <exception>
#include <new>
#include <optional>
#include <utility>

// Lets Clang build a callee's frame inside its caller's.
#if __has_cpp_attribute(clang::coro_await_elidable)
#define BENCH_ELIDABLE [[clang::coro_await_elidable]]
#else
#define BENCH_ELIDABLE
#endif

// This directory is built twice, with BENCH_FRAMES as the name of one of the next two namespaces.
namespace bench::heap_frames {

inline constexpr const char* peer_name = "C++20";

struct Frames {};

}  // namespace bench::heap_frames

namespace bench::bump_frames {

inline constexpr const char* peer_name = "C++20 bump";

// The best case for C++20: one thread, frames freed in reverse order, and no check for overflow.
struct Frames {
  static constexpr std::size_t alignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;

  static void* operator new(std::size_t size) {
    return std::exchange(top, top + ((size + alignment - 1) / alignment * alignment));
  }
  static void operator delete(void* frame) { top = static_cast<char*>(frame); }

  alignas(alignment) static inline char arena[std::size_t{1} << 20U];
  static inline char* top = arena;
};

}  // namespace bench::bump_frames

namespace bench::BENCH_FRAMES {

template <class T>
struct Returned {
  void return_value(T returned) { value.emplace(std::move(returned)); }
  T take() { return std::move(*value); }

  std::optional<T> value;
};

template <>
struct Returned<void> {
  void return_void() {}
  void take() {}
};

template <class T = void>
class BENCH_ELIDABLE Task {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct ResumeCaller : std::suspend_always {
    std::coroutine_handle<> await_suspend(Handle ended) noexcept { return ended.promise().caller; }
  };

  struct promise_type : Frames, Returned<T> {
    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void unhandled_exception() { error = std::current_exception(); }

    std::coroutine_handle<> caller;
    std::exception_ptr error;
  };

  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() { handle_.destroy(); }

  bool await_ready() { return false; }
  Handle await_suspend(std::coroutine_handle<> caller) {
    handle_.promise().caller = caller;
    return handle_;
  }
  T await_resume() {
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
    return handle_.promise().take();
  }

  void start() { await_suspend(std::noop_coroutine()).resume(); }
  [[nodiscard]] bool has_ended() const { return handle_.done(); }

 private:
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace bench::BENCH_FRAMES
