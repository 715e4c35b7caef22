// A hot flow that holds one value.
#pragma once

#include <fermata/flow/flow.hpp>
#include <fermata/flow/locked_operation.hpp>

#include <cstdint>
#include <mutex>

namespace fermata {

namespace detail {

// Counts the changes of a StateFlow, and wakes its collectors.
class ChangeNotifier : public SharedObject {
 public:
  // `perform()` waits until there is a change that this subscriber has not seen. The initial value
  // counts as one.
  class Subscriber final : public LockedOperation, public ListNode<Subscriber> {
   public:
    explicit Subscriber(ChangeNotifier& notifier) noexcept
        : LockedOperation(notifier.lock_, "StateFlow::collect"), notifier_(notifier) {
      const SpinLockGuard locked(notifier_.lock_);
      notifier_.subscribers_.add(*this);
    }
    ~Subscriber() {
      const SpinLockGuard locked(notifier_.lock_);
      notifier_.subscribers_.remove(*this);
    }

   private:
    [[nodiscard]] bool is_ready() const noexcept override {
      return seen_version_ != notifier_.version_;
    }
    void complete(DeferredWakeList& /*wake_list*/) noexcept override {
      seen_version_ = notifier_.version_;
    }

    ChangeNotifier& notifier_;
    std::uint64_t seen_version_ = 0;
  };

  void notify_all() noexcept {
    DeferredWakeList wake_list;
    const SpinLockGuard locked(lock_);
    ++version_;
    subscribers_.resume_waiting(wake_list);
  }

 private:
  SpinLock lock_;
  SubscriberList<Subscriber> subscribers_;
  std::uint64_t version_ = 1;
};

template <class T>
class StateFlowState final : public ChangeNotifier {
 public:
  explicit StateFlowState(T&& initial) : value_(std::move(initial)) {}

  T get_value() {
    const std::lock_guard guard(mutex_);
    return value_;
  }

  template <class F>
  void update(F& function) {
    {
      const std::lock_guard guard(mutex_);
      value_ = function(std::as_const(value_));
    }
    notify_all();
  }

 private:
  std::mutex mutex_;  // not the spin lock, because the user's code runs under it
  T value_;
};

template <class T>
struct StateFlowSource {
  template <class Sink>
  FERMATA_SUSPEND void operator()(Sink& sink) const {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the handle may be reassigned
    const Counted<StateFlowState<T>> retained = state;
    ChangeNotifier::Subscriber subscriber(*retained);
    std::optional<T> previous;
    while (true) {
      subscriber.perform();
      T value = retained->get_value();
      if (previous && *previous == value) continue;
      previous.emplace(value);
      sink(std::move(value));
    }
  }

  Counted<StateFlowState<T>> state;
};

}  // namespace detail

// A value that collectors watch. Each gets the current one and then its changes; a slow one skips
// to the latest. A copyable handle, usable from any thread.
template <class T>
class StateFlow : public BasicFlow<T, detail::StateFlowSource<T>> {
  using State = detail::StateFlowState<T>;

 public:
  explicit StateFlow(T initial)
      : StateFlow::BasicFlow({detail::Counted<State>(new State(std::move(initial)))}) {}

  [[nodiscard]] T value() const { return this->source_.state->get_value(); }

  void set(T value) const {
    update([&value](const T& /*old*/) -> T&& { return std::move(value); });
  }

  // Sets `function(value)` atomically. The function is plain, and must not use this flow.
  template <class F>
  void update(F function) const {
    constexpr bool is_valid = std::is_assignable_v<T&, detail::ResultOrVoid<F&, const T&>>;
    static_assert(is_valid,
                  "update expects a callable that takes the const value and returns the new "
                  "one");
    if constexpr (is_valid) {
      this->source_.state->update(function);
    }
  }
};

}  // namespace fermata
