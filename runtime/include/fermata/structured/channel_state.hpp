// What the handles to a channel share.
//
// Receivers wait only while the buffer is empty, and senders only while it is full. A waiting
// sender keeps its element until a receiver has claimed it, so cancellation loses nothing.
#pragma once

#include <fermata/structured/job.hpp>
#include <fermata/structured/ring_buffer.hpp>

#include <algorithm>
#include <memory>
#include <optional>

namespace fermata {

// Thrown by a send to a channel that has been closed.
class ChannelClosed : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the channel is closed"; }
};

// Capacities of a channel. A conflated one keeps only the latest element.
inline constexpr std::size_t unlimited = ~std::size_t{0};
inline constexpr std::size_t conflated = unlimited - 1;

namespace detail {

// Refers to an element that its sender still owns. It is moved or copied once, to its destination.
template <class T>
class OfferedElement {
 public:
  OfferedElement() = default;

  template <class Element>
  static OfferedElement refer_to(Element&& element) noexcept {
    static constexpr Operations operations{
        [](const void* address) -> T { return forward_from<Element>(address); },
        [](const void* address, std::optional<T>& destination) {
          destination.emplace(forward_from<Element>(address));
        }};
    OfferedElement offered;
    offered.address_ = __builtin_addressof(element);
    offered.operations_ = &operations;
    return offered;
  }

  [[nodiscard]] FERMATA_INLINE T take() const {
    if constexpr (std::is_scalar_v<T>) return forward_from<const T&>(address_);
    return operations_->take(address_);
  }
  FERMATA_INLINE void move_into(std::optional<T>& destination) const {
    if constexpr (std::is_scalar_v<T>) {
      destination.emplace(take());
    } else {
      operations_->move_into(address_, destination);
    }
  }

 private:
  struct Operations {
    T (*take)(const void*);
    void (*move_into)(const void*, std::optional<T>&);
  };

  template <class Element>
  static Element&& forward_from(const void* address) noexcept {
    using Object = std::remove_reference_t<Element>;
    return static_cast<Element&&>(*static_cast<Object*>(const_cast<void*>(address)));
  }

  const void* address_ = nullptr;
  const Operations* operations_ = nullptr;
};

template <class T>
struct Sender : Waiter {
  OfferedElement<T> element;
};

template <class T>
struct Receiver : Waiter {
  std::optional<T>* destination = nullptr;  // empty until an element is handed over
};

// The part of a channel that does not depend on the element type. It lives until no handle and no
// waiter is left, so a call may outlast the handle that it was made on.
class ChannelBase {
 public:
  ChannelBase(const ChannelBase&) = delete;
  ChannelBase& operator=(const ChannelBase&) = delete;

  void retain() noexcept { handle_count_.fetch_add(1); }
  void release() noexcept {
    if (handle_count_.fetch_sub(1) == 1) release_user();
  }

  // These two need the lock.
  [[nodiscard]] bool is_closed() const noexcept { return is_closed_; }
  FERMATA_INLINE void enqueue(WaitQueue& queue, Waiter& waiter) noexcept {
    queue.push(waiter);
    ++user_count_;
  }

  // For a waiter whose wait has ended in any way. Afterwards no other thread touches it.
  void withdraw(WaitQueue& queue, Waiter& waiter) noexcept {
    queue.withdraw(waiter);
    if (!waiter.has_won()) release_user();
  }

  bool close(std::exception_ptr error) noexcept {
    DeferredWakeList wake_list;
    const SpinLockGuard locked(lock);
    if (is_closed_) return false;
    end_stream(error, wake_list);
    return true;
  }

  SpinLock lock;
  WaitQueue senders{lock, "Channel::send"};
  WaitQueue receivers{lock, "Channel::receive"};
  Job producer;

 protected:
  ChannelBase() = default;
  virtual ~ChannelBase() = default;

  // The rest needs the lock.

  FERMATA_INLINE Waiter* claim_first(WaitQueue& queue, DeferredWakeList& wake_list) noexcept {
    Waiter* const waiter = queue.claim_first(wake_list);
    if (waiter != nullptr) --user_count_;
    return waiter;
  }

  // Leaves the previous error in `error`, for the caller to destroy after the lock.
  void end_stream(std::exception_ptr& error, DeferredWakeList& wake_list) noexcept {
    is_closed_ = true;
    fast_send_limit_ = 0;
    std::swap(error_, error);
    while (const Waiter* const receiver = claim_first(receivers, wake_list)) {
      receiver->coroutine().error = error_;
    }
  }

  [[noreturn]] FERMATA_COLD void reject_send() const {
    if (is_cancelled_) throw_cancelled();
    throw ChannelClosed();
  }

  bool is_closed_ = false;
  bool is_cancelled_ = false;
  std::size_t fast_send_limit_ = 0;  // the buffer holds this many without growing
  std::exception_ptr error_;

 private:
  FERMATA_COLD void release_user() noexcept {
    lock.lock();
    const bool is_last = --user_count_ == 0;
    lock.unlock();
    if (is_last) delete this;
  }

  Atomic<std::size_t> handle_count_{0};
  std::size_t user_count_ = 1;  // under the lock: each unclaimed waiter, and one for all handles
};

// The wait of a `send` or a `receive`. `Entry` is a Sender or a Receiver.
template <class Entry, WaitQueue ChannelBase::* Queue>
class ChannelWait final : public Wait {
 public:
  // Needs the channel's lock. Returns the entry to fill in; the caller then suspends.
  FERMATA_INLINE static Entry& begin(abi::Call call, ChannelBase& channel) {
    auto& wait = construct_above_leaf<ChannelWait>(call, channel);
    if (FERMATA_UNLIKELY(!wait.entry_.begin(call, wait))) throw_cancelled();
    channel.enqueue(channel.*Queue, wait.entry_);
    return wait.entry_;
  }

  explicit ChannelWait(ChannelBase& channel) noexcept : channel_(channel) {}

  void cancel(Coroutine& coroutine) noexcept override {
    channel_.withdraw(channel_.*Queue, entry_);
    Wait::cancel(coroutine);
  }
  [[nodiscard]] const char* description() const noexcept override {
    return (channel_.*Queue).description();
  }

 private:
  ChannelBase& channel_;
  Entry entry_;
};

template <class T>
class ChannelState final : public ChannelBase {
 public:
  // An element whose move may throw has its own allocation, so that only a pointer moves.
  static constexpr bool is_boxed = !std::is_nothrow_move_constructible_v<T>;
  using Box = std::unique_ptr<std::optional<T>>;
  using Cell = std::conditional_t<is_boxed, Box, T>;

  // The element that a send to a conflated channel has replaced. Destroy it after the lock.
  using Replaced = std::optional<Cell>;

  explicit ChannelState(std::size_t capacity) noexcept
      : capacity_(capacity == conflated ? 1 : capacity), is_conflated_(capacity == conflated) {}

  // The members up to `cancel` need the lock.

  // These two are false unless they only have to use the buffer at its present capacity.
  template <class Element>
  FERMATA_INLINE bool try_send_fast_path(Element&& element) noexcept {
    if constexpr (std::is_nothrow_constructible_v<T, Element> && !is_boxed) {
      if (buffer_.size() < fast_send_limit_ && receivers.empty()) {
        buffer_.push_back_within_capacity(
            [&]() -> Element&& { return static_cast<Element&&>(element); });
        return true;
      }
    }
    return false;
  }
  FERMATA_INLINE bool try_receive_fast_path(std::optional<T>& destination) noexcept {
    if constexpr (!is_boxed) {
      if (buffer_.size() > fast_receive_limit_ && senders.empty()) {
        take_buffered(destination);
        return true;
      }
    }
    return false;
  }

  // False if the sender must wait.
  FERMATA_INLINE bool try_send(OfferedElement<T> element, Replaced& replaced,
                               DeferredWakeList& wake_list) {
    if (FERMATA_UNLIKELY(is_closed_)) reject_send();
    if (Waiter* const receiver = claim_first(receivers, wake_list)) {
      hand_over(element, *static_cast<Receiver<T>*>(receiver)->destination, *receiver);
      return true;
    }
    if (buffer_.size() >= capacity_ && !is_conflated_) return false;
    push_buffered(element);
    if (buffer_.size() > capacity_) replaced.emplace(buffer_.extract_front());
    update_fast_path_limits();
    return true;
  }

  // Receives into the empty `destination`, or is false if there is no element.
  FERMATA_INLINE bool try_receive(std::optional<T>& destination, DeferredWakeList& wake_list) {
    if (buffer_.size() != 0) {
      take_buffered(destination);
      refill_or_shrink(wake_list);
      return true;
    }
    Waiter* const sender = claim_first(senders, wake_list);
    if (sender == nullptr) return false;
    hand_over(static_cast<Sender<T>*>(sender)->element, destination, *sender);
    return true;
  }

  // The same, but at the end of the stream it leaves `destination` empty or throws.
  FERMATA_INLINE bool try_receive_or_end(std::optional<T>& destination,
                                         DeferredWakeList& wake_list) {
    if (try_receive(destination, wake_list)) return true;
    if (FERMATA_UNLIKELY(error_)) abi::rethrow_exception(error_);
    return is_closed_;
  }

  void cancel() noexcept {
    RingBuffer<Cell> discarded;
    std::exception_ptr error = cancellation();
    DeferredWakeList wake_list;
    const SpinLockGuard locked(lock);
    if (JobState* const job = producer.state()) job->cancel(wake_list);
    end_stream(error, wake_list);
    is_cancelled_ = true;
    discarded.swap(buffer_);
    while (const Waiter* const sender = claim_first(senders, wake_list)) {
      sender->coroutine().error = cancellation();
    }
  }

  // Makes an element that was received the next one again, even beyond the capacity. `box` keeps
  // it if the channel would have discarded it by now.
  void put_back(Box& box) {
    DeferredWakeList wake_list;
    const SpinLockGuard locked(lock);
    if (is_cancelled_ || (is_conflated_ && buffer_.size() != 0)) return;
    buffer_.push_front(std::move(box));
    while (buffer_.size() != 0) {
      Waiter* const receiver = claim_first(receivers, wake_list);
      if (receiver == nullptr) return;
      receiver->coroutine().attempt(
          [&] { take_buffered(*static_cast<Receiver<T>*>(receiver)->destination); });
    }
  }

 private:
  // If the element cannot be moved, both sides throw, and it stays with the sender.
  FERMATA_INLINE static void hand_over(OfferedElement<T> element, std::optional<T>& destination,
                                       Waiter& other_side) {
    try {
      element.move_into(destination);
    } catch (...) {
      other_side.coroutine().error = abi::get_handled_exception();
      throw;
    }
  }

  FERMATA_INLINE void take_buffered(std::optional<T>& destination) {
    if constexpr (is_boxed) {
      destination.emplace(std::move(**buffer_[0]));
    } else {
      destination.emplace(std::move(buffer_[0]));
    }
    buffer_.pop_front();
  }

  FERMATA_INLINE void push_buffered(OfferedElement<T> element) {
    buffer_.push_back([element] {
      if constexpr (is_boxed) {
        Box box = std::make_unique<std::optional<T>>();
        element.move_into(*box);
        return box;
      } else {
        return element.take();
      }
    });
  }

  FERMATA_NOINLINE void refill_or_shrink(DeferredWakeList& wake_list) noexcept {
    while (buffer_.size() < capacity_) {
      Waiter* const sender = claim_first(senders, wake_list);
      if (sender == nullptr) break;
      const OfferedElement<T> element = static_cast<Sender<T>*>(sender)->element;
      Coroutine& coroutine = sender->coroutine();
      coroutine.attempt([&] { push_buffered(element); });
      if (!coroutine.has_error()) return;
    }
    buffer_.shrink_if_sparse();
    update_fast_path_limits();
  }

  void update_fast_path_limits() noexcept {
    if (!is_closed_) fast_send_limit_ = std::min(capacity_, buffer_.capacity());
    fast_receive_limit_ = buffer_.get_shrink_threshold();
  }

  RingBuffer<Cell> buffer_;
  std::size_t fast_receive_limit_ = 0;  // at this size, the buffer may have to shrink
  std::size_t capacity_;
  bool is_conflated_;
};

}  // namespace detail

}  // namespace fermata
