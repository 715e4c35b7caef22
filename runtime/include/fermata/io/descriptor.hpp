// A non-blocking descriptor that jobs on any threads use, and may close, concurrently.
//
// One operation at a time owns each direction, from its first system call to its end, so two
// messages never interleave. The number is closed only while no system call can be using it.
#pragma once

#include <fermata/io/reactor.hpp>

#include <string>

namespace fermata::detail {

class Descriptor {
 public:
  enum class Admission : unsigned char { admitted, queued, suspended, cancelled, closed };

  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  // As SharedObject, whose wider count would make each connection's allocation larger.
  void retain() noexcept { reference_count_.fetch_add(1); }
  void release() noexcept {
    if (reference_count_.fetch_sub(1) == 1) destroy();
  }

  // The address or other name of the descriptor, for error messages.
  [[nodiscard]] virtual std::string describe() const = 0;

  // `action` is followed by the description, as in "read from".
  [[noreturn]] FERMATA_COLD void throw_error(const char* action, std::error_code error) const {
    throw std::system_error(error, action + (" " + describe()));
  }

  // Valid during an admitted request.
  [[nodiscard]] int get_number() const noexcept { return readiness_.descriptor; }

  // Returns `use(number)`, with -1 once closed. It runs under a spin lock.
  template <class Use>
  auto use_number(Use use) {
    const SpinLockGuard locked(readiness_.lock);
    return use(is_closed() ? -1 : readiness_.descriptor);
  }

  // Pending and later operations fail with `reason`. The first reason is kept.
  void close(io::Error reason = io::Error::closed) noexcept {
    DeferredWakeList wake_list;
    {
      const SpinLockGuard locked(readiness_.lock);
      if (is_closed()) return;
      readiness_.close_reason = reason;
      for (const RequestQueue& queue : readiness_.queues) queue.wake_all(wake_list);
      if (is_in_use_[read_direction] || is_in_use_[write_direction]) return;
    }
    close_number();
  }

  // After Admission::closed.
  [[nodiscard]] io::Error get_close_reason() const noexcept { return readiness_.close_reason; }

  // Before each system call. The request waits while an earlier one owns the direction.
  FERMATA_INLINE Admission enter(IoRequest& request, Direction direction) noexcept {
    RequestQueue& queue = readiness_.queues[direction];
    const SpinLockGuard locked(readiness_.lock);
    if (FERMATA_UNLIKELY(is_closed())) return Admission::closed;
    if (!request.is_queued()) queue.push(request);
    if (FERMATA_UNLIKELY(queue.get_first() != &request)) {
      return request.begin_wait() ? Admission::queued : Admission::cancelled;
    }
    is_in_use_[direction] = true;
    readiness_.has_new_edge[direction] = false;
    return Admission::admitted;
  }

  // After a system call that would block. Admission::admitted means that it must be tried again.
  FERMATA_INLINE Admission wait_for_edge(IoRequest& request, Direction direction) {
    Reactor& reactor = get_reactor(request.get_coroutine());
    {
      const SpinLockGuard locked(readiness_.lock);
      if (is_closed() || readiness_.has_new_edge[direction]) return Admission::admitted;
      const Watch* const watch = readiness_.watches[direction];
      if (FERMATA_LIKELY(watch != nullptr && &watch->reactor == &reactor)) {
        if (!request.begin_wait()) return Admission::cancelled;
        is_in_use_[direction] = false;
        return Admission::suspended;
      }
    }
    if (const std::error_code error = reactor.add_watch(readiness_, direction)) {
      throw_error("wait for", error);
    }
    return Admission::admitted;
  }

  // At the end of the operation. If it owned the direction, the next request does now.
  FERMATA_INLINE void leave(const IoRequest& request, Direction direction) noexcept {
    RequestQueue& queue = readiness_.queues[direction];
    DeferredWakeList wake_list;
    {
      const SpinLockGuard locked(readiness_.lock);
      if (!request.is_queued()) return;
      const bool was_owner = queue.get_first() == &request;
      queue.remove(request);
      if (!was_owner) return;
      if (IoRequest* const next = queue.get_first()) next->try_wake(wake_list);
      const bool was_in_use = std::exchange(is_in_use_[direction], false);
      if (FERMATA_LIKELY(!is_closed()) || !was_in_use || is_in_use_[get_opposite(direction)])
        return;
    }
    close_number();
  }

 protected:
  explicit Descriptor(UniqueDescriptor descriptor) noexcept {
    readiness_.descriptor = descriptor.release();
  }

  virtual ~Descriptor() = default;

  // Runs just before the number is closed, while no operation uses it.
  virtual void prepare_close() noexcept {}

 private:
  [[nodiscard]] bool is_closed() const noexcept {
    return readiness_.close_reason != io::Error::none;
  }

  [[nodiscard]] Reactor& get_reactor(const Coroutine& coroutine) const {
    try {
      return Reactor::get_for(coroutine);
    } catch (const AsioSystemError& error) {
      throw_error("wait for", to_error_code(error.code().value()));
    }
  }

  FERMATA_COLD void destroy() noexcept { delete this; }

  FERMATA_NOINLINE void close_number() noexcept {
    prepare_close();
    Reactor::remove_watches(readiness_);
    ::close(readiness_.descriptor);
  }

  Readiness readiness_;
  Atomic<std::uint32_t> reference_count_{0};

  // Guarded by the lock of `readiness_`.
  bool is_in_use_[2] = {};  // the owner may be in a system call
};

// The unique owner of a Descriptor, which it closes. Pending operations keep the memory alive.
template <class State>
class DescriptorHandle {
 public:
  explicit DescriptorHandle(State* state) noexcept : state_(state) {}
  DescriptorHandle(DescriptorHandle&& other) noexcept = default;
  DescriptorHandle& operator=(DescriptorHandle other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~DescriptorHandle() { close(); }

  void close() const noexcept {
    if (state_) state_->close();
  }

  [[nodiscard]] FERMATA_INLINE State& get_state() const {
    if (FERMATA_UNLIKELY(!state_)) throw_moved_from();
    return *state_;
  }

  // -1 once closed or moved from.
  [[nodiscard]] int get_number() const noexcept {
    return state_ ? state_->use_number([](int number) { return number; }) : -1;
  }

 private:
  [[noreturn]] FERMATA_COLD static void throw_moved_from() {
    throw std::system_error(io::Error::closed, "use a moved-from fermata::io object");
  }

  Counted<State> state_;
};

}  // namespace fermata::detail
