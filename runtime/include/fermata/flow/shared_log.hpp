// The elements of a SharedFlow that a collector has yet to read, or that are kept for replay.
//
// Each subscriber reads the one log at its own index, so a busy one delays no other. An emit
// appends its element as pending, and waits until no subscriber lags by more than `max_lag`. If it
// is cancelled before any subscriber has read the element, it retracts it: every subscriber gets an
// element, or none does. An emit that waits is the log's only writer until it ends.
#pragma once

#include <fermata/base/counted.hpp>
#include <fermata/flow/locked_operation.hpp>
#include <fermata/structured/ring_buffer.hpp>

#include <cstdint>

namespace fermata::detail {

class SharedLog final : public SharedObject {
 public:
  // The last reference is never released under the lock, since that runs the user's destructor.
  using Element = Counted<SharedObject>;

  // `perform()` waits for the next element, which take_element() then returns.
  class Subscriber final : public LockedOperation, public ListNode<Subscriber> {
   public:
    explicit Subscriber(SharedLog& log) noexcept
        : LockedOperation(log.lock_, "SharedFlow::collect"), log_(log) {
      log_.subscribe(*this);
    }
    ~Subscriber() { log_.unsubscribe(*this); }

    Element take_element() noexcept { return std::move(element_); }

   private:
    friend SharedLog;

    [[nodiscard]] bool is_ready() const noexcept override {
      return next_index_ != log_.first_index_ + log_.entries_.size();
    }
    void complete(DeferredWakeList& wake_list) noexcept override {
      element_ = log_.read(next_index_++, wake_list);
    }

    SharedLog& log_;
    std::uint64_t next_index_ = 0;
    Element element_;
  };

  // `perform()` waits until no subscriber lags by more than `max_lag`.
  class Backpressure final : public LockedOperation {
   public:
    explicit Backpressure(SharedLog& log) noexcept
        : LockedOperation(log.lock_, "SharedFlow::emit"), log_(log) {}

   private:
    [[nodiscard]] bool is_ready() const noexcept override { return log_.is_lag_within_limit(); }
    void complete(DeferredWakeList& /*wake_list*/) noexcept override {}

    SharedLog& log_;
  };

  // `perform()` waits until the caller is the writer. Emits become it in order of arrival.
  class WriterLock final : public LockedOperation {
   public:
    explicit WriterLock(SharedLog& log) noexcept
        : LockedOperation(log.lock_, "SharedFlow::emit"), log_(log) {}

   private:
    [[nodiscard]] bool is_ready() const noexcept override { return !log_.has_writer_; }
    void complete(DeferredWakeList& /*wake_list*/) noexcept override { log_.has_writer_ = true; }

    SharedLog& log_;
  };

  // The state of one emit. Its destructor commits a pending element.
  struct Emission {
    explicit Emission(SharedObject* emitted) noexcept : element(emitted) {}
    Emission(const Emission&) = delete;
    Emission& operator=(const Emission&) = delete;
    ~Emission() {
      if (is_writer) log->release_writer();
    }

    Element element;
    Counted<SharedLog> log;  // set once the emit must wait, since its handle may be reassigned
    bool is_writer = false;
  };

  SharedLog(std::size_t replay_count, std::size_t buffer_count) noexcept
      : replay_count_(replay_count),
        max_lag_(buffer_count <= SIZE_MAX - replay_count ? replay_count + buffer_count : SIZE_MAX) {
  }

  std::size_t get_subscriber_count() noexcept {
    const SpinLockGuard locked(lock_);
    return subscribers_.size();
  }

  enum class AppendResult : unsigned char {
    committed,
    pending,   // wait for `backpressure`; retract the element if that is cancelled
    rejected,  // become the writer, wait for `backpressure`, and try again
  };

  // Takes the element unless it is rejected.
  AppendResult try_append(Emission& emission) {
    Element obsolete;
    DeferredWakeList wake_list;
    const SpinLockGuard locked(lock_);
    const bool can_append = (emission.is_writer || !has_writer_) && is_lag_within_limit();
    if (can_append) {
      entries_.push_back([&] { return Entry{std::move(emission.element), subscribers_.size()}; });
      pending_ = Pending::unread;
      subscribers_.resume_waiting(wake_list);
      if (is_lag_within_limit()) {
        pending_ = Pending::none;
        obsolete = pop_if_obsolete();
        return AppendResult::committed;
      }
      has_writer_ = emission.is_writer = true;
    }
    if (!emission.log) emission.log = Counted<SharedLog>(this);
    return can_append ? AppendResult::pending : AppendResult::rejected;
  }

  // For the writer. False if a subscriber has read the pending element, which then stays.
  bool retract() noexcept {
    Element retracted;
    const SpinLockGuard locked(lock_);
    if (pending_ == Pending::read) return false;
    retracted = std::move(entries_[entries_.size() - 1].element);
    entries_.pop_back();
    pending_ = Pending::none;
    return true;
  }

 private:
  enum class Pending : unsigned char { none, unread, read };

  struct Entry {
    Element element;
    std::size_t unread_count;  // of subscribers; it never decreases along the log
  };

  // The members up to `subscribe` need the lock.

  [[nodiscard]] std::size_t get_committed_count() const noexcept {
    return entries_.size() - (pending_ != Pending::none ? 1 : 0);
  }

  bool is_lag_within_limit() noexcept {
    return entries_.size() <= max_lag_ ||
           entries_[entries_.size() - 1 - max_lag_].unread_count == 0;
  }

  // Null if the first entry is still needed.
  Element pop_if_obsolete() noexcept {
    if (get_committed_count() <= replay_count_ || entries_[0].unread_count != 0) return {};
    ++first_index_;
    Element element = entries_.extract_front().element;
    entries_.shrink_if_sparse();
    return element;
  }

  Element read(std::uint64_t index, DeferredWakeList& wake_list) noexcept {
    const auto offset = static_cast<std::size_t>(index - first_index_);
    if (offset == get_committed_count()) pending_ = Pending::read;
    --entries_[offset].unread_count;
    Element element = offset == 0 ? pop_if_obsolete() : Element();
    if (!element) element = entries_[offset].element;
    backpressure.resume_if_waiting(wake_list);
    return element;
  }

  void subscribe(Subscriber& subscriber) noexcept {
    const SpinLockGuard locked(lock_);
    const std::size_t committed_count = get_committed_count();
    std::size_t offset = committed_count > replay_count_ ? committed_count - replay_count_ : 0;
    subscriber.next_index_ = first_index_ + offset;
    for (; offset < entries_.size(); ++offset) ++entries_[offset].unread_count;
    subscribers_.add(subscriber);
  }

  void unsubscribe(Subscriber& subscriber) noexcept {
    DeferredWakeList wake_list;
    {
      const SpinLockGuard locked(lock_);
      subscribers_.remove(subscriber);
      auto offset = static_cast<std::size_t>(subscriber.next_index_ - first_index_);
      for (; offset < entries_.size(); ++offset) --entries_[offset].unread_count;
      backpressure.resume_if_waiting(wake_list);
    }
    discard_obsolete();
  }

  void release_writer() noexcept {
    Element obsolete;
    DeferredWakeList wake_list;
    const SpinLockGuard locked(lock_);
    pending_ = Pending::none;
    has_writer_ = false;
    obsolete = pop_if_obsolete();
    writer_lock.resume_if_waiting(wake_list);
  }

  void discard_obsolete() noexcept {
    while (true) {
      Element element;
      const SpinLockGuard locked(lock_);
      element = pop_if_obsolete();
      if (!element) return;
    }
  }

  SpinLock lock_;  // guards what follows
  RingBuffer<Entry> entries_;
  std::uint64_t first_index_ = 0;
  Pending pending_ = Pending::none;  // of the last entry
  bool has_writer_ = false;
  SubscriberList<Subscriber> subscribers_;
  const std::size_t replay_count_;
  const std::size_t max_lag_;

 public:
  Backpressure backpressure{*this};
  WriterLock writer_lock{*this};
};

}  // namespace fermata::detail
