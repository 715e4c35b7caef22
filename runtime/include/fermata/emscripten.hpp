// Awaiting a JavaScript promise, for Emscripten without threads. Link with Embind (--bind).
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/fermata.hpp>

#if !FERMATA_HAS_JAVASCRIPT_LOOP
#error "<fermata/emscripten.hpp> needs Emscripten without -pthread"
#endif

#include <emscripten/val.h>

#include <exception>
#include <string>

namespace fermata {

// Thrown by await_promise. `what()` is JavaScript's `String(reason)`.
class PromiseRejected : public std::exception {
 public:
  PromiseRejected(emscripten::val reason, std::string message)
      : reason_(std::move(reason)), message_(std::move(message)) {}

  [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }
  [[nodiscard]] const emscripten::val& reason() const noexcept { return reason_; }

 private:
  emscripten::val reason_;
  std::string message_;
};

namespace detail {

class PromiseWait final : public Wait {
 public:
  using Handle = emscripten::EM_VAL;

  static abi::Step<emscripten::val> begin(abi::Call call, const emscripten::val& promise) {
    active_coroutine(call);
    auto& wait = construct_above_leaf<PromiseWait>(call);
    if (!wait.wake_token_.begin(call, wait)) throw_cancelled();
    JavaScriptLoop::get().retain();
    wait.subscription_index_ = subscribe(promise.as_handle(), &wait);
    return suspended_step<emscripten::val>;
  }

  // It owns both handles. `message` is null if the promise was fulfilled.
  void settle(Handle result, Handle message) noexcept {
    JavaScriptLoop::get().handle_event([&] {
      subscription_index_ = settled;
      JavaScriptLoop::get().release();
      emscripten::val value = emscripten::val::take_ownership(result);
      DeferredWakeList wake_list;
      if (!wake_token_.claim(wake_list)) return;
      wake_token_.coroutine().set_value<emscripten::val>([&]() -> emscripten::val&& {
        if (message == nullptr) return std::move(value);
        throw PromiseRejected(value, emscripten::val::take_ownership(message).as<std::string>());
      });
    });
  }

  void cancel(Coroutine& coroutine) noexcept override {
    if (subscription_index_ != settled) {
      unsubscribe(subscription_index_);
      JavaScriptLoop::get().release();
    }
    Wait::cancel(coroutine);
  }

  [[nodiscard]] const char* description() const noexcept override { return "await_promise"; }

 private:
  // Returns the index of a subscription, whose `wait` is the address to settle. A settled one is
  // reused with its callbacks.
  static int subscribe(Handle promise, PromiseWait* wait) noexcept {
    // clang-format off
    return EM_ASM_INT({
      var pool = Module.fermataSubscriptions || (Module.fermataSubscriptions = []);
      var unused = pool.unused || (pool.unused = []);
      function create(index) {
        var subscription = {};
        function notify() {
          _fermata_settle_promise(subscription.wait, subscription.result, subscription.message);
        }
        function settle(result, message) {
          if (!subscription.wait) return;
          subscription.result = Emval.toHandle(result);
          subscription.message = message === undefined ? 0 : Emval.toHandle(message);
          unused.push(index);
          callUserCallback(notify);
        }
        subscription.fulfil = settle;
        subscription.reject = function(reason) {
          var message = "a promise was rejected";
          try { message = String(reason); } catch (error) {}
          settle(reason, message);
        };
        return pool[index] = subscription;
      }
      var index = unused.length ? unused.pop() : pool.length;
      var subscription = pool[index] || create(index);
      subscription.wait = $1;
      Promise.resolve(Emval.toValue($0)).then(subscription.fulfil, subscription.reject);
      return index;
    }, promise, wait);
    // clang-format on
  }

  // The promise keeps the subscription's callbacks, so only its index is reused.
  static void unsubscribe(int index) noexcept {
    // clang-format off
    EM_ASM({
      var pool = Module.fermataSubscriptions;
      pool[$0].wait = 0;
      pool[$0] = null;
      pool.unused.push($0);
    }, index);
    // clang-format on
  }

  static constexpr int settled = -1;

  WakeToken wake_token_;
  int subscription_index_ = settled;
};

extern "C" EMSCRIPTEN_KEEPALIVE inline void fermata_settle_promise(PromiseWait* wait,
                                                                   PromiseWait::Handle result,
                                                                   PromiseWait::Handle message) {
  wait->settle(result, message);
}

}  // namespace detail

// As JavaScript's `await`: returns the promise's value, or throws PromiseRejected. Cancellable; the
// promise's outcome is then ignored.
FERMATA_SUSPEND_DECLARATION emscripten::val await_promise(const emscripten::val& promise);

inline abi::Step<emscripten::val> await_promise_fermata(abi::Call call,
                                                        const emscripten::val& promise) {
  return detail::PromiseWait::begin(call, promise);
}

}  // namespace fermata

#include <fermata/abi/epilogue.hpp>  // must be last
