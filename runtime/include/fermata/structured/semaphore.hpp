// Locks that suspend, and may be held across suspension points.
#pragma once

#include <fermata/structured/wait.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace fermata {

// Fair: a released permit goes straight to the job that has waited longest and is not cancelled.
// Any thread may use it. It must outlive its permits and its waiters.
class Semaphore {
 public:
  // Releases its permit when it is destroyed.
  class [[nodiscard]] Permit {
   public:
    Permit(Permit&& other) noexcept : semaphore_(std::exchange(other.semaphore_, nullptr)) {}
    Permit& operator=(Permit other) noexcept {
      std::swap(semaphore_, other.semaphore_);
      return *this;
    }
    ~Permit() { release(); }

    // Releases it early.
    void release() noexcept {
      if (semaphore_ != nullptr) std::exchange(semaphore_, nullptr)->release();
    }

    // Uses it up: only Semaphore::release brings it back.
    void forget() noexcept { semaphore_ = nullptr; }

   private:
    friend Semaphore;
    explicit Permit(Semaphore& semaphore) noexcept : semaphore_(&semaphore) {}

    Semaphore* semaphore_;
  };

  explicit Semaphore(std::size_t permits) noexcept : Semaphore(permits, "Semaphore::acquire") {}
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;
  ~Semaphore() { const detail::SpinLockGuard wait_for_the_last_release(lock_); }

  // Cancellable.
  FERMATA_SUSPEND_DECLARATION Permit acquire();

  FERMATA_INLINE abi::Step<Permit> acquire_fermata(abi::Call call) {
    return acquire_expecting(call, available_.load());
  }

  [[nodiscard]] std::optional<Permit> try_acquire() noexcept {
    if (!try_take(available_.load())) return std::nullopt;
    return Permit(*this);
  }

  // Adds a permit.
  FERMATA_INLINE void release() noexcept {
    if (FERMATA_UNLIKELY(available_.fetch_add(1) < 0)) release_to_waiter();
  }

  [[nodiscard]] std::size_t available() const noexcept {
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(available_.load(), 0));
  }

 private:
  friend class Mutex;

  Semaphore(std::size_t permits, const char* description) noexcept
      : available_(static_cast<std::ptrdiff_t>(std::min(permits, max_permits))),
        waiters_(lock_, description) {}

  FERMATA_INLINE abi::Step<Permit> acquire_expecting(abi::Call call, std::ptrdiff_t available) {
    detail::active_coroutine(call);
    if (FERMATA_UNLIKELY(!try_take(available)) && waits(call))
      return detail::suspended_step<Permit>;
    return abi::complete(call, [this] { return Permit(*this); });
  }

  FERMATA_INLINE bool try_take(std::ptrdiff_t seen) noexcept {
    while (FERMATA_LIKELY(seen > 0)) {
      if (FERMATA_LIKELY(available_.compare_exchange(seen, seen - 1))) return true;
    }
    return false;
  }

  // False if it has taken a permit after all.
  FERMATA_NOINLINE bool waits(abi::Call call) {
    const detail::SpinLockGuard locked(lock_);
    const auto take_or_mark = [](std::ptrdiff_t seen) { return seen > 0 ? seen - 1 : contended; };
    if (available_.update(take_or_mark) > 0) return false;
    detail::QueuedWait<detail::Waiter>::begin(call, waiters_);
    return true;
  }

  FERMATA_NOINLINE void release_to_waiter() noexcept {
    detail::DeferredWakeList wake_list;
    const detail::SpinLockGuard locked(lock_);
    if (const detail::Waiter* const waiter = waiters_.claim_first(wake_list)) {
      waiter->coroutine().set_value<Permit>([this] { return Permit(*this); });
    } else {
      available_.update([](std::ptrdiff_t seen) { return seen < 0 ? 1 : seen + 1; });
    }
  }

  // A negative count stands for none, while there may be waiters. The sign changes only under the
  // lock.
  static constexpr std::ptrdiff_t contended = PTRDIFF_MIN;
  static constexpr std::size_t max_permits = ~std::size_t{0} / 4;

  detail::SpinLock lock_;
  detail::Atomic<std::ptrdiff_t> available_;
  detail::WaitQueue waiters_;
};

// A Semaphore with one permit. It is not recursive, and belongs to no thread.
class Mutex {
 public:
  using Guard = Semaphore::Permit;

  // Cancellable.
  FERMATA_SUSPEND_DECLARATION Guard lock();
  FERMATA_INLINE abi::Step<Guard> lock_fermata(abi::Call call) {
    return semaphore_.acquire_expecting(call, 1);
  }

  [[nodiscard]] std::optional<Guard> try_lock() noexcept { return semaphore_.try_acquire(); }
  [[nodiscard]] bool is_locked() const noexcept { return semaphore_.available() == 0; }

 private:
  Semaphore semaphore_{1, "Mutex::lock"};
};

}  // namespace fermata
