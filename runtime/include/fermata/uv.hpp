// libuv: a dispatcher, and a wait for any request.
#pragma once

#include <uv.h>

#include <fermata/abi/prologue.hpp>

#include <fermata/fermata.hpp>

#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

namespace fermata {

// For libuv's negative error codes. They compare equal to the corresponding std::errc.
inline const std::error_category& get_uv_category() noexcept {
  static const class Category final : public std::error_category {
    [[nodiscard]] const char* name() const noexcept override { return "libuv"; }

    [[nodiscard]] std::string message(int code) const override {
      char buffer[256];
      return uv_strerror_r(code, buffer, sizeof(buffer));
    }

    // On Unix, the codes above libuv's own are negated values of errno.
    [[nodiscard]] std::error_condition default_error_condition(int code) const noexcept override {
      if (code > UV_EAI_ADDRFAMILY) return {-code, std::generic_category()};
      return {code, *this};
    }
  } category;
  return category;
}

// Runs coroutines and their timers on `loop`, and keeps that alive until it is destroyed. Like a
// handle, it must not be constructed or destroyed while another thread runs the loop, and the loop
// must run once more after its destruction before uv_loop_close() succeeds.
class UvDispatcher final : public ExternalLoop {
 public:
  explicit UvDispatcher(uv_loop_t* loop)
      : ExternalLoop([this] { uv_async_send(wake_handle_.get()); }), loop_(loop) {
    if (loop == nullptr) throw std::invalid_argument("UvDispatcher: `loop` is null");
    auto wake_handle = std::make_unique<uv_async_t>();
    if (const int status = uv_async_init(loop, wake_handle.get(), poll_from<uv_async_t>)) {
      throw std::system_error(status, get_uv_category(), "uv_async_init");
    }
    wake_handle_.reset(wake_handle.release());
    timer_.reset(new uv_timer_t());
    uv_timer_init(loop, timer_.get());
    wake_handle_->data = timer_->data = this;
  }

  ~UvDispatcher() override { close(); }

  // As uv_run(). That is not reentrant, and libuv does not say whether it is running. Only a
  // program that runs its loop through this function lets ~OwnedScope run it too, afterwards.
  int run(uv_run_mode mode = UV_RUN_DEFAULT) {
    if (state_ == State::running) {
      throw std::logic_error("UvDispatcher::run was called from one of the loop's callbacks");
    }
    detail::ThreadHistory(*this).record_current_thread();
    state_ = State::running;
    const int result = uv_run(loop_, mode);
    state_ = State::stopped;
    return result;
  }

 private:
  enum class State : unsigned char { unknown, running, stopped };

  struct CloseHandle {
    template <class Handle>
    void operator()(Handle* handle) const noexcept {
      uv_close(reinterpret_cast<uv_handle_t*>(handle),
               [](uv_handle_t* closed) { delete reinterpret_cast<Handle*>(closed); });
    }
  };

  template <class Handle>
  static void poll_from(Handle* handle) noexcept {
    auto& self = *static_cast<UvDispatcher*>(handle->data);
    if (self.state_ == State::stopped) self.state_ = State::unknown;  // uv_run was called directly
    if (const auto timeout = self.poll()) {
      uv_timer_start(self.timer_.get(), poll_from<uv_timer_t>,
                     static_cast<std::uint64_t>(timeout->count()), 0);
    } else {
      uv_timer_stop(self.timer_.get());
    }
  }

  // uv_run() does not report whether it has handled an event.
  bool process_events() noexcept override {
    if (state_ == State::stopped) {
      run(UV_RUN_NOWAIT);
    } else if (is_destroying_scope()) {
      warn_if_stalled();
    }
    return false;
  }

  // The job may be waiting for another thread, so this is no certain deadlock.
  void warn_if_stalled() noexcept {
    constexpr std::uint64_t stall_milliseconds = 5000;
    const std::uint64_t milliseconds = uv_hrtime() / 1'000'000;
    if (milliseconds < uv_now(loop_) + stall_milliseconds || std::exchange(has_warned_, true))
      return;
    static_cast<void>(std::fputs(
        "fermata: ~OwnedScope blocks a libuv loop while a job waits for a callback; call "
        "cancel_and_join() first, or destroy the scope after UvDispatcher::run() has returned\n",
        stderr));
  }

  uv_loop_t* const loop_;
  std::unique_ptr<uv_async_t, CloseHandle> wake_handle_;
  std::unique_ptr<uv_timer_t, CloseHandle> timer_;
  State state_ = State::unknown;
  bool has_warned_ = false;
};

// Runs `loop` on this thread until `body` and its children have ended on it. uv_stop() cancels
// nothing and does not end the call. It must not be called from one of the loop's callbacks.
template <class Body, class T = detail::BodyResult<Body>>
T run_blocking(uv_loop_t* loop, Body&& body) {
  struct FinishClosing {
    ~FinishClosing() {
      if (loop != nullptr) uv_run(loop, UV_RUN_NOWAIT);
    }
    uv_loop_t* loop;
  };
  const FinishClosing finish_closing{loop};
  UvDispatcher dispatcher(loop);
  OwnedScope scope(dispatcher);
  // The scope's job ends on the loop's thread, even if the body's last child ends on another.
  const Deferred<T> result = scope.async([&body]() -> T { return fermata::coroutine_scope(body); });
  while (!result.is_completed()) dispatcher.run(UV_RUN_ONCE);
  return result.async_job().template result<true>();
}

namespace detail {

template <class Request, class... Rest>
void resume_with_status(Request* request, int status, Rest... /*rest*/) noexcept {
  static_cast<Continuation<ssize_t>*>(request->data)->resume(status);
}

inline void resume_with_result(uv_fs_t* request) noexcept {
  static_cast<Continuation<ssize_t>*>(request->data)->resume(request->result);
}

// Converts to the callback type of any request.
struct UvCallback {
  template <class Request, class... Rest>
  using StatusCallback = void (*)(Request*, int, Rest...);

  operator uv_fs_cb() const noexcept { return resume_with_result; }

  template <class Request, class... Rest>
  operator StatusCallback<Request, Rest...>() const noexcept {
    return resume_with_status<Request, Rest...>;
  }
};

}  // namespace detail

// Calls the plain `start(callback)`, which passes `request` and `callback` to libuv and returns the
// status, and waits for the callback. Returns the request's result, or throws std::system_error if
// that is negative. It overwrites `request.data`, and the caller must be on the loop's thread.
//
// If the job is cancelled, calls `cancel()` and still waits for the callback.
template <class Request, class Start, class Cancel>
FERMATA_SUSPEND ssize_t await_uv_request(Request& request, Start&& start, Cancel&& cancel) {
  const ssize_t result = fermata::await_callback<ssize_t>(
      [&](Continuation<ssize_t>& continuation) {
        request.data = &continuation;
        const int status = start(detail::UvCallback());
        if (status < 0) continuation.resume(status);
      },
      cancel);
  if (result >= 0) return result;
  if (result == UV_ECANCELED || result == UV_EAI_CANCELED) fermata::ensure_active();
  const char* const type_name = uv_req_type_name(request.type);
  std::string operation = type_name != nullptr ? std::string("libuv ") + type_name : "libuv";
  if constexpr (std::is_same_v<Request, uv_fs_t>) {
    if (request.path != nullptr) operation.append(" '").append(request.path).append("'");
  }
  throw std::system_error(static_cast<int>(result), get_uv_category(), operation);
}

// Cancels with uv_cancel(), which affects only a request that is queued for libuv's thread pool.
template <class Request, class Start>
FERMATA_SUSPEND ssize_t await_uv_request(Request& request, Start&& start) {
  return fermata::await_uv_request(
      request, start, [&request] { uv_cancel(reinterpret_cast<uv_req_t*>(&request)); });
}

}  // namespace fermata

#include <fermata/abi/epilogue.hpp>  // must be last
