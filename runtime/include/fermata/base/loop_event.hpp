// A flag that an interrupt raises for a coroutine on a ManualLoop.
#pragma once

#include <fermata/base/declaration.hpp>
#include <fermata/base/poller.hpp>

namespace fermata {

// It stays raised until one wait takes it. Signals that come before that count as one.
class LoopEvent {
 public:
  constexpr LoopEvent() noexcept = default;

  // For any interrupt or thread.
  void signal() noexcept { is_raised_.store(true); }

  // Takes the signal. False if there was none.
  bool try_wait() noexcept { return is_raised_.exchange(false); }

  FERMATA_SUSPEND_DECLARATION void wait();
  abi::Step<void> wait_fermata(abi::Call call) {
    return detail::Poller::wait_for<void>(call, [this](const detail::Coroutine* taker) {
      return taker != nullptr ? try_wait() : is_raised_.load();
    });
  }

 private:
  detail::Atomic<bool> is_raised_{false};
};

}  // namespace fermata
