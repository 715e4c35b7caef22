// Ways in from std::future and from C++20 coroutines, and the way out to those.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/fermata.hpp>

#include <future>
#include <memory>
#include <optional>

#ifdef __cpp_impl_coroutine
#include <coroutine>
#endif

namespace fermata {

namespace detail {

// Starts `root`, which is new, and calls `completed(root)` at its end.
template <class T, class Completed>
void start_watched(const Deferred<T>& root, Completed completed) {
  try {
    root.on_completion([root, watcher = std::move(completed)](
                           const std::exception_ptr& /*outcome*/) mutable { watcher(root); });
  } catch (...) {
    root.cancel();
    root.state()->run();
    throw;
  }
  root.state()->go_on(Route::dispatcher);
}

}  // namespace detail

// Starts `body`, which takes a Scope& or nothing, as start_coroutine would. The future is ready
// once the body and its children have ended. Dropping it neither waits nor cancels.
template <class Body, class T = detail::BodyResult<Body>>
std::future<T> start_future(Context context, Body body) {
  std::promise<T> promise;
  std::future<T> future = promise.get_future();
  auto fulfil = [kept = std::move(promise)](const Deferred<T>& root) mutable {
    try {
      if constexpr (std::is_void_v<T>) {
        root.completed_result();
        kept.set_value();
      } else {
        kept.set_value(root.async_job().template result<true>());
      }
    } catch (...) {
      kept.set_exception(abi::capture_exception());
    }
  };
  detail::start_watched(detail::make_root<Body>(std::move(context), std::move(body)),
                        std::move(fulfil));
  return future;
}

#ifdef __cpp_impl_coroutine

namespace detail {

template <class Body, class T = BodyResult<Body>>
class [[nodiscard]] BodyAwaiter {
 public:
  BodyAwaiter(Context&& context, Body&& body)
      : context_(std::move(context)), body_(std::move(body)) {}

  // NOLINTNEXTLINE(performance-noexcept-move-constructor): as the body's
  BodyAwaiter(BodyAwaiter&& other)
      : BodyAwaiter(std::move(other.context_), std::move(other.body_)) {}

  // If the caller is destroyed while it waits, the body must end before the caller's locals do.
  ~BodyAwaiter() {
    if (one_has_arrived_) one_has_arrived_->store(false);
    if (root_.is_completed()) return;
    root_.cancel();
    EventLoop loop;
    detail::run_until_completed(loop, root_.async_job());
  }

  [[nodiscard]] bool await_ready() const noexcept { return false; }

  // Whichever comes second, the body's end or this call's, continues the caller.
  bool await_suspend(std::coroutine_handle<> caller) {
    one_has_arrived_ = std::make_shared<Atomic<bool>>(false);
    root_ = detail::make_root<Body>(std::move(context_), std::move(body_));
    detail::start_watched(root_, [flag = one_has_arrived_, caller](const Deferred<T>& /*root*/) {
      if (flag->exchange(true)) caller.resume();
    });
    return !one_has_arrived_->exchange(true);
  }

  T await_resume() { return root_.async_job().template result<true>(); }

 private:
  Context context_;
  Body body_;
  Deferred<T> root_;
  std::shared_ptr<Atomic<bool>> one_has_arrived_;
};

template <class A>
decltype(auto) awaiter_of(A&& awaitable) {
  if constexpr (requires { std::forward<A>(awaitable).operator co_await(); }) {
    return std::forward<A>(awaitable).operator co_await();
  } else if constexpr (requires { operator co_await(std::forward<A>(awaitable)); }) {
    return operator co_await(std::forward<A>(awaitable));
  } else {
    return static_cast<A&>(awaitable);
  }
}

// An rvalue reference may point into the awaiter, which is gone before the caller goes on.
template <class A, class T = decltype(detail::awaiter_of(std::declval<A>()).await_resume())>
using AwaitResult = std::conditional_t<std::is_lvalue_reference_v<T>, T, std::remove_cvref_t<T>>;

// A C++20 coroutine that starts at once and frees itself.
struct Bridge {
  struct promise_type {
    Bridge get_return_object() noexcept { return {}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() noexcept {}
    void unhandled_exception() noexcept { std::terminate(); }
  };
};

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsubobject-linkage"  // of the frame, if A is local to a file
#endif
template <class T, class A>
Bridge await_for(Continuation<T> caller, A&& awaitable) {
  std::optional<Result<T>> result;
  try {
    auto&& awaiter = detail::awaiter_of(std::forward<A>(awaitable));
    if constexpr (std::is_void_v<T>) {
      co_await awaiter;
      result.emplace();
    } else {
      result.emplace(co_await awaiter);
    }
  } catch (...) {
    result.emplace(Result<T>::failure(abi::capture_exception()));
  }
  caller.resume_with(std::move(*result));
}
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

}  // namespace detail

// `co_await awaitable([context,] body)` runs the body as start_future would, and gives its value.
// The C++20 coroutine goes on where the body ends. Destroying it meanwhile cancels the body,
// and blocks until that has ended.
template <class Body>
detail::BodyAwaiter<Body> awaitable(Context context, Body body) {
  return {std::move(context), std::move(body)};
}
template <class Body>
detail::BodyAwaiter<Body> awaitable(Body body) {
  return {Context(), std::move(body)};
}

// Does `co_await awaited`, for an awaitable that needs no particular promise. The caller goes on on
// its own dispatcher. Not cancellable.
template <class A, class T = detail::AwaitResult<A>>
FERMATA_SUSPEND_TEMPLATE T await(A&& /*awaited*/) {
  return abi::never<T>();
}
template <class A, class T = detail::AwaitResult<A>>
abi::Step<T> await_fermata(abi::Call call, A&& awaited) {
  return detail::run_checked_block<T>(call, [&](Continuation<T> caller) {
    detail::await_for<T>(std::move(caller), std::forward<A>(awaited));
  });
}

#endif

}  // namespace fermata

#include <fermata/abi/epilogue.hpp>  // must be last
