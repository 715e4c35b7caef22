// What a ManualLoop does, whatever its clock's rate.
//
// An interrupt only changes a word of an event or a queue, or pushes a coroutine onto `incoming_`.
// All else belongs to the main loop, which asks each waiting coroutine's condition in every poll.
// A wait takes its result only as it ends, so one that is given up has taken nothing.
#pragma once

#include <fermata/base/block.hpp>
#include <fermata/base/exit.hpp>
#include <fermata/base/thread_token.hpp>
#include <fermata/base/ticks.hpp>

#if FERMATA_HAS_EXCEPTIONS
#include <fermata/base/wait.hpp>
#endif

namespace fermata::detail {

// The pointer that leads to `node` in a list, or else the null pointer that ends the list.
template <class Node>
Node*& link_to(Node*& first, const void* node) noexcept {
  Node** link = &first;
  while (*link != nullptr && *link != node) link = &(*link)->next_queued;
  return *link;
}

// False if the node was not in the list.
template <class Node>
bool unlink(Node*& first, Node& node) noexcept {
  Node*& link = link_to(first, &node);
  if (link == nullptr) return false;
  link = node.next_queued;
  return true;
}

class Poller : public Dispatcher {
 public:
  using Clock = Ticks (*)();

  static constexpr Ticks forever = ~Ticks{0};

  // Lies in the `value` of a waiting coroutine, or else beyond its leaf, where `value` points.
  struct Waiting {
    // Whether the wait can end. If so, a `taker` gets its result. Null for a Sleeping.
    bool (*can_end)(Waiting& self, Coroutine* taker) noexcept;
  };
  struct Sleeping : Waiting {
    Ticks due;
  };

  // Ends the frame of a timeout, right in front of its link.
  struct Limit {
    Limit* next_queued;
    Coroutine* coroutine;
    Ticks due;
  };

  [[nodiscard]] Ticks now() const noexcept { return clock_(); }

  // Runs each coroutine that can go on, up to its next wait.
  FERMATA_NOINLINE void poll() noexcept {
    if (std::exchange(is_polling_, true)) abi::fatal("a ManualLoop was polled inside a poll");
    record_polling_thread();
    polled_at_ = now();
    look_at_waits(polled_at_, true);
    run_ready();
    while (end_one_timeout()) {
    }
    is_polling_ = false;
  }

  // For how long no poll is needed, unless an interrupt comes: 0 if one is needed now, or perhaps
  // `forever`. Ask with interrupts masked, and keep them masked into the sleep.
  [[nodiscard]] FERMATA_NOINLINE Ticks idle_time() noexcept {
    if (incoming_.load() != nullptr || ready_ != nullptr) return 0;
    const Ticks time = now();
    Ticks least = look_at_waits(time, false);
    for (const Limit* limit = limits_; limit != nullptr; limit = limit->next_queued) {
      const Ticks left = time_left(time, limit->due);
      if (limit->due != polled_at_ && left < least) least = left;
    }
    return least;
  }

  void dispatch(Runnable& runnable) noexcept final {
    incoming_.update([&](Runnable* later) {
      runnable.next_queued = later;
      return &runnable;
    });
  }

  // The rest is for the runtime.

  Poller* poller() noexcept final { return this; }

  // Null if the coroutine runs elsewhere.
  static Poller* of(const Coroutine& coroutine) noexcept {
    Dispatcher* const dispatcher = coroutine.environment().dispatcher;
    return dispatcher != nullptr ? dispatcher->poller() : nullptr;
  }

  // Waits until `condition(Coroutine* taker)` holds, which is as Waiting::can_end.
  template <class T, class Condition>
  FERMATA_INLINE static abi::Step<T> wait_for(abi::Call call, Condition condition) {
    static_assert(std::is_trivially_destructible_v<Condition>);
    if constexpr (value_holds_waiting && sizeof(Condition) > abi::word_size) {
      const Condition* const kept = ::new (room_beyond<Condition>(call)) Condition(condition);
      return wait_for<T>(call, [kept](Coroutine* taker) { return (*kept)(taker); });
    } else {
      struct Record : Waiting {
        Condition holds;
      };
      const auto can_end = [](Waiting& self, Coroutine* taker) noexcept {
        const Condition holds = static_cast<Record&>(self).holds;  // a result may take its place
        return static_cast<bool>(holds(taker));
      };
      Coroutine& coroutine = suspend_with(call, Record{{can_end}, condition});
      if (begin_wait(coroutine)) return suspended_step<T>;
      return {abi::load<abi::Carried<T>>(value_of(coroutine)), 0};
    }
  }

  FERMATA_NOINLINE abi::Step<void> sleep_until(abi::Call call, Ticks due) {
    Coroutine& coroutine = suspend_with(call, Sleeping{{nullptr}, due});
    require_own(coroutine);
    enlist(coroutine);
    return suspended_step<void>;
  }
  abi::Step<void> sleep_for(abi::Call call, Ticks duration) {
    return sleep_until(call, now() + duration);
  }

  // Of those that are due at once, the outer one comes first.
  FERMATA_NOINLINE void arm(void* place, Coroutine& coroutine, Ticks duration) {
    require_own(coroutine);
    if (FERMATA_HAS_EXCEPTIONS) coroutine.wait_state().enable_deadline_checks();
    link_to(limits_, nullptr) = ::new (place) Limit{nullptr, &coroutine, now() + duration};
  }
  // False if the timeout has dropped its body.
  bool disarm(Limit& limit) noexcept { return unlink(limits_, limit); }

  // Takes a coroutine from the loop's wait or the Continuations that it waits for, so that its
  // frames can be dropped. False if it runs, is about to, or waits for something else.
  static bool withdraw(Coroutine& coroutine) noexcept {
    if (FERMATA_HAS_EXCEPTIONS && coroutine.wait_state().wait() != nullptr) return false;
    if (coroutine.handshake().withdraw_parked()) return true;
    Poller* const loop = of(coroutine);
    if (loop == nullptr || !unlink<Runnable>(loop->waiting_, coroutine)) return false;
    coroutine.handshake().reset();
    return true;
  }

  // The caller must then run it. False if it was not queued.
  bool take_queued(Runnable& runnable) noexcept {
    gather();
    return unlink(ready_, runnable);
  }

#if FERMATA_HAS_EXCEPTIONS
  // Has Cancelled thrown from a wait of the layers above, which cannot be dropped.
  static bool interrupt(Coroutine& coroutine) noexcept {
    Wait* const wait = coroutine.wait_state().wait();
    return wait != nullptr && wait->try_interrupt(coroutine);
  }

  [[nodiscard]] bool has_timeout(const Coroutine& coroutine) const noexcept {
    const Limit* limit = limits_;
    while (limit != nullptr && limit->coroutine != &coroutine) limit = limit->next_queued;
    return limit != nullptr;
  }

  // The timers of those layers. The loop owns them.
  class Guest {
   public:
    virtual ~Guest() = default;
    // As look_at_waits.
    virtual Ticks look(bool ends_waits) noexcept = 0;
    // False if there was no timer.
    virtual bool abandon() noexcept = 0;
  };
  Guest* guest = nullptr;
  const Ticks ticks_per_second;

  // Whether the latest poll was on the calling thread. Only that thread may read the clock.
  [[nodiscard]] bool is_polled_by_current_thread() const noexcept {
    return polling_thread_.load() == get_thread_token();
  }

  ThreadAccess get_thread_access() noexcept final {
    return is_polled_by_current_thread() ? ThreadAccess::exclusive : ThreadAccess::unknown;
  }

  bool poll_events(WaitKind /*kind*/, std::size_t /*job_count*/) noexcept final {
    look_at_waits(now(), true);
    return false;
  }

  bool help() noexcept final {
    if (!is_polled_by_current_thread()) return false;
    const bool was_polling = std::exchange(is_polling_, false);
    const bool has_work = idle_time() == 0;
    if (has_work) poll();
    is_polling_ = was_polling;
    return has_work;
  }
#endif

 protected:
  constexpr Poller(Clock clock, [[maybe_unused]] Ticks rate) noexcept
      :
#if FERMATA_HAS_EXCEPTIONS
        ticks_per_second(rate),
#endif
        clock_(clock) {
  }
  ~Poller() = default;

  [[nodiscard]] bool has_expired_timeout(const Coroutine& coroutine) const noexcept {
    for (const Limit* limit = limits_; limit != nullptr; limit = limit->next_queued) {
      if (limit->coroutine == &coroutine && time_left(now(), limit->due) == 0) return true;
    }
    return false;
  }

  // Lets go of all coroutines. `cancel(coroutine)` is true if it has ended that one.
  template <class Cancel>
  void close(Cancel cancel) noexcept {
    if (is_polling_) {
      if (is_exiting()) return;
      abi::fatal("a ManualLoop was destroyed inside a poll");
    }
    do {
      run_ready();
    } while (incoming_.load() != nullptr || let_one_go(cancel));
#if FERMATA_HAS_EXCEPTIONS
    delete guest;
#endif
  }

 private:
  static constexpr bool value_holds_waiting = sizeof(Sleeping) <= sizeof(abi::Register);

  FERMATA_INLINE void record_polling_thread() noexcept {
#if FERMATA_HAS_EXCEPTIONS
    watch_thread_exit();
    polling_thread_.store(get_thread_token());
#endif
  }

  template <class Record>
  FERMATA_INLINE static Coroutine& suspend_with(abi::Call call, Record record) {
    Coroutine& coroutine = Coroutine::suspending_at(call);
    if constexpr (value_holds_waiting) {
      ::new (value_of(coroutine)) Record(record);
    } else {
      abi::store<Waiting*>(value_of(coroutine), ::new (room_beyond<Record>(call)) Record(record));
    }
    return coroutine;
  }

  FERMATA_INLINE static Waiting& waiting_of(Runnable& runnable) noexcept {
    void* const value = value_of(static_cast<Coroutine&>(runnable));
    return *(value_holds_waiting ? static_cast<Waiting*>(value) : abi::load<Waiting*>(value));
  }
  FERMATA_INLINE static void* value_of(Coroutine& coroutine) noexcept {
    return FERMATA_ASSUME_ALIGNED(&coroutine.value, abi::word_size);
  }

  void require_own(Coroutine& coroutine) const {
    require_loop(coroutine.environment().dispatcher == this);
    throw_if_cancelled(coroutine);
  }
  FERMATA_INLINE static void require_loop(bool is_met) noexcept {
    if (!is_met) abi::fatal("a coroutine waited outside its ManualLoop");
  }

  // Only a job can be cancelled in this way.
  static bool is_cancelled(Coroutine& coroutine) noexcept {
    return FERMATA_HAS_EXCEPTIONS && coroutine.wait_state().is_cancelled();
  }
  static void throw_if_cancelled([[maybe_unused]] Coroutine& coroutine) {
#if FERMATA_HAS_EXCEPTIONS
    if (coroutine.wait_state().peek_flags() == 0) return;
    apply_cancellation(coroutine);  // an interrupt drops the frames instead
    if (is_cancelled(coroutine)) throw_cancelled();
#endif
  }

  // False if the wait has ended at once. After a timeout it suspends, so that it can be dropped.
  FERMATA_NOINLINE static bool begin_wait(Coroutine& coroutine) {
    Poller* const loop = of(coroutine);
    require_loop(loop != nullptr);
    throw_if_cancelled(coroutine);
    Waiting& waiting = waiting_of(coroutine);
    if (!loop->has_expired_timeout(coroutine) && waiting.can_end(waiting, &coroutine)) return false;
    loop->enlist(coroutine);
    return true;
  }

  // Sleepers are in the order of their times, and all others in the order of their arrival.
  FERMATA_NOINLINE void enlist(Coroutine& coroutine) noexcept {
    Waiting& waiting = waiting_of(coroutine);
    const auto goes_before = [&](Waiting& other) {
      return waiting.can_end == nullptr && other.can_end == nullptr &&
             time_left(static_cast<Sleeping&>(waiting).due, static_cast<Sleeping&>(other).due) != 0;
    };
    Runnable** link = &waiting_;
    while (*link != nullptr && !goes_before(waiting_of(**link))) link = &(*link)->next_queued;
    coroutine.next_queued = std::exchange(*link, &coroutine);
  }

  static Ticks time_to_wait(Coroutine& coroutine, Ticks time, bool ends_wait) noexcept {
#if FERMATA_HAS_EXCEPTIONS
    if (is_cancelled(coroutine)) {
      if (ends_wait) coroutine.error = cancellation();
      return 0;
    }
#endif
    Waiting& waiting = waiting_of(coroutine);
    if (waiting.can_end == nullptr) return time_left(time, static_cast<Sleeping&>(waiting).due);
    return waiting.can_end(waiting, ends_wait ? &coroutine : nullptr) ? 0 : forever;
  }

  // Gives the time until the first wait can end. If `ends_waits`, queues those that can now.
  Ticks look_at_waits(Ticks time, bool ends_waits) noexcept {
    Ticks least = forever;
    for (Runnable** link = &waiting_; *link != nullptr;) {
      auto& coroutine = static_cast<Coroutine&>(**link);
      const Ticks left = time_to_wait(coroutine, time, ends_waits);
      if (left < least) least = left;
      if (left == 0 && ends_waits) {
        *link = coroutine.next_queued;
        coroutine.handshake().reset();
        if constexpr (FERMATA_HAS_EXCEPTIONS) {
          coroutine.dispatch_as_own(coroutine);
        } else {
          dispatch(coroutine);
        }
      } else {
        link = &coroutine.next_queued;
      }
    }
#if FERMATA_HAS_EXCEPTIONS
    const Ticks guests = guest != nullptr ? guest->look(ends_waits) : forever;
    if (guests < least) least = guests;
#endif
    return least;
  }

  // Moves what has been dispatched, which is linked from the latest, behind what is ready.
  void gather() noexcept {
    Runnable*& end = link_to(ready_, nullptr);
    for (Runnable* next = incoming_.exchange(nullptr); next != nullptr;) {
      Runnable* const runnable = std::exchange(next, next->next_queued);
      runnable->next_queued = std::exchange(end, runnable);
    }
  }

  void run_ready() noexcept {
    gather();
    while (ready_ != nullptr) std::exchange(ready_, ready_->next_queued)->run();
  }

  // A timeout whose coroutine cannot be taken stays due, at the time of the latest poll.
  bool end_one_timeout() noexcept {
    for (Limit* limit = limits_; limit != nullptr; limit = limit->next_queued) {
      if (time_left(polled_at_, limit->due) != 0) continue;
      limit->due = polled_at_;
      Coroutine& coroutine = *limit->coroutine;
      if (withdraw(coroutine)) {
        disarm(*limit);
        coroutine.drop(reinterpret_cast<char*>(limit + 1) + abi::link_size);
        coroutine.run();
        return true;
      }
#if FERMATA_HAS_EXCEPTIONS
      interrupt(coroutine);
#endif
    }
    return false;
  }

  // False if none is left.
  template <class Cancel>
  bool let_one_go(Cancel cancel) noexcept {
    if (waiting_ != nullptr) {
      auto& coroutine = static_cast<Coroutine&>(*waiting_);
      if (cancel(coroutine)) return true;
      waiting_ = coroutine.next_queued;
      coroutine.wake_abandoned();
      return true;
    }
#if FERMATA_HAS_EXCEPTIONS
    if (guest != nullptr && guest->abandon()) return true;
#endif
    if (limits_ == nullptr) return false;
    if (!cancel(*limits_->coroutine)) abi::fatal("a ManualLoop was destroyed during a timeout");
    return true;
  }

  Clock clock_;
  Atomic<Runnable*> incoming_{nullptr};
  Runnable* ready_ = nullptr;
  Runnable* waiting_ = nullptr;
  Limit* limits_ = nullptr;
  Ticks polled_at_ = 0;
  bool is_polling_ = false;
#if FERMATA_HAS_EXCEPTIONS
  Atomic<const void*> polling_thread_{nullptr};
#endif
};

}  // namespace fermata::detail
