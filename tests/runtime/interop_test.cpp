// std::future and C++20 coroutines. Built as C++20.
#include <gtest/gtest.h>
#include <fermata/coro.hpp>

#include <memory>

#include "support.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;
using namespace fermata;  // NOLINT(google-build-using-namespace)
using Box = std::unique_ptr<int>;

[[suspend]] Box slow_box(int number) {
  delay(1ms);
  if (number < 0) throw std::runtime_error("negative");
  return std::make_unique<int>(number);
}

TEST(Future, GetsTheValueOrTheFailureOnceTheChildrenHaveEnded) {
  EXPECT_EQ(*start_future(dispatchers::cpu(), [] { return slow_box(1); }).get(), 1);
  std::future<void> failed =
      start_future(dispatchers::cpu(), [](Scope& scope) { scope.launch([] { slow_box(-1); }); });
  EXPECT_THROW(failed.get(), std::runtime_error);
}

// A lazy C++20 task, awaited through `operator co_await`.
struct Task {
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct ResumeCaller : std::suspend_always {
    std::coroutine_handle<> await_suspend(Handle ended) noexcept { return ended.promise().caller; }
  };
  struct promise_type {
    Task get_return_object() { return {Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void return_value(Box box) { result.emplace(std::move(box)); }
    void unhandled_exception() { result.emplace(Result<Box>::failure(std::current_exception())); }

    std::coroutine_handle<> caller;
    std::optional<Result<Box>> result;
  };
  struct Awaiter : std::suspend_always {
    explicit Awaiter(Handle started) : handle(started) {}
    Awaiter(const Awaiter&) = delete;
    ~Awaiter() { handle.destroy(); }

    [[nodiscard]] Handle await_suspend(std::coroutine_handle<> caller) const {
      handle.promise().caller = caller;
      return handle;
    }
    [[nodiscard]] Box&& await_resume() const { return std::move(handle.promise().result->value()); }

    Handle handle;
  };
  Awaiter operator co_await() const { return Awaiter(handle); }

  Handle handle;
};

auto box_from_suspend_code(int number) {
  return awaitable([number] { return slow_box(number); });
}

Task add_in_cxx20(int number) {
  auto ready = awaitable([] { return 10; });
  const int at_once = co_await ready;
  Box box = co_await box_from_suspend_code(number);
  *box += at_once;
  co_return box;
}

TEST(Cxx20, AwaitsAndIsAwaitedAndTheCallerKeepsItsThread) {
  const std::thread::id home = std::this_thread::get_id();
  const int value = run_blocking([home] {
    await(std::suspend_never());
    const Box box = await(add_in_cxx20(1));
    return std::this_thread::get_id() == home ? *box : -1;
  });
  EXPECT_EQ(value, 11);
  EXPECT_THROW(run_blocking([] { await(add_in_cxx20(-1)); }), std::runtime_error);
}

Task wait_in_cxx20(std::atomic<int>& alive_count) {
  auto endless =
      awaitable(dispatchers::cpu(), [token = Token(alive_count)] { await_cancellation(); });
  co_await endless;
  co_return nullptr;
}

TEST(Cxx20, DestroyingAWaitingCoroutineEndsItsBody) {
  std::atomic<int> alive_count{0};
  const Task task = wait_in_cxx20(alive_count);
  task.handle.resume();
  task.handle.destroy();
  EXPECT_EQ(alive_count, 0);
}

}  // namespace
}  // namespace test
