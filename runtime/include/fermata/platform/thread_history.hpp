// Infers which thread serves a dispatcher that cannot say so, from the threads that have run its
// coroutines.
#pragma once

#include <fermata/base/dispatcher.hpp>
#include <fermata/platform/fork_handler.hpp>
#include <fermata/structured/spin_lock.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace fermata::detail {

// Thread IDs that are never reused, unlike std::thread::id.
class ThreadRegistry final : ForkHandler {
 public:
  ~ThreadRegistry() { unregister_for_fork(); }

  static std::size_t get_current_id() noexcept {
    if (FERMATA_UNLIKELY(*current_id == 0)) {
      static thread_local const Registration registration;
    }
    return *current_id;
  }

  static bool is_alive(std::size_t id) noexcept {
    ThreadRegistry& self = get_instance();
    const SpinLockGuard locked(self.lock_);
    return std::binary_search(self.live_ids_.begin(), self.live_ids_.end(), id);
  }

 private:
  struct Registration {
    Registration() noexcept {
      ThreadRegistry& self = get_instance();
      const SpinLockGuard locked(self.lock_);
      self.live_ids_.push_back(*current_id = ++self.last_id_);
    }
    ~Registration() {
      get_instance().remove_if([](std::size_t id) { return id == *current_id; });
    }
  };

  ThreadRegistry() { register_for_fork(); }

  static ThreadRegistry& get_instance() {
    constexpr abi::SharedSingleton<ThreadRegistry, abi::ProcessSlot::thread_registry> shared{};
    return shared.get_or_create(+[] { return new ThreadRegistry(); });
  }

  template <class Predicate>
  void remove_if(Predicate predicate) noexcept {
    const SpinLockGuard locked(lock_);
    live_ids_.erase(std::remove_if(live_ids_.begin(), live_ids_.end(), predicate), live_ids_.end());
  }

  void prepare_fork() noexcept override { lock_.lock(); }
  void resume_in_parent() noexcept override { lock_.unlock(); }
  void reset_in_child() noexcept override {
    lock_.unlock();
    remove_if([](std::size_t id) { return id != *current_id; });
  }

  static constexpr abi::SharedVariable<std::size_t, abi::ThreadSlot::registered_thread_id>
      current_id{};

  SpinLock lock_;  // guards what follows
  std::vector<std::size_t> live_ids_;
  std::size_t last_id_ = 0;
};

// A view of Dispatcher::get_thread_history(): twice the last thread's ID, plus `multithreaded`.
class ThreadHistory {
 public:
  explicit ThreadHistory(Dispatcher& dispatcher) noexcept
      : bits_(dispatcher.get_thread_history()) {}

  void record_current_thread() const noexcept {
    const std::size_t id = ThreadRegistry::get_current_id();
    const std::size_t bits = bits_.load();
    if (bits / 2 == id) return;
    const bool is_multithreaded = (bits & multithreaded) != 0 || ThreadRegistry::is_alive(bits / 2);
    bits_.store((id * 2) + (is_multithreaded ? multithreaded : 0));
  }

  [[nodiscard]] bool is_multithreaded() const noexcept {
    return (bits_.load() & multithreaded) != 0;
  }
  [[nodiscard]] bool is_only_thread() const noexcept {
    return bits_.load() == ThreadRegistry::get_current_id() * 2;
  }

  [[nodiscard]] ThreadAccess get_access() const noexcept {
    const std::size_t bits = bits_.load();
    if (bits == 0) return ThreadAccess::unknown;
    const bool is_current = bits / 2 == ThreadRegistry::get_current_id();
    if (!is_current && ThreadRegistry::is_alive(bits / 2)) return ThreadAccess::none;
    return (bits & multithreaded) != 0 ? ThreadAccess::shared : ThreadAccess::exclusive;
  }

 private:
  static constexpr std::size_t multithreaded = 1;

  Atomic<std::size_t>& bits_;
};

// For a thread that is running one of the dispatcher's coroutines.
inline void record_thread_if_unknown(Dispatcher& dispatcher) noexcept {
  if (dispatcher.get_thread_access() != ThreadAccess::unknown) return;
  ThreadHistory(dispatcher).record_current_thread();
}

inline ThreadAccess infer_thread_access(Dispatcher& dispatcher) noexcept {
  const ThreadAccess access = dispatcher.get_thread_access();
  return access != ThreadAccess::unknown ? access : ThreadHistory(dispatcher).get_access();
}

}  // namespace fermata::detail
