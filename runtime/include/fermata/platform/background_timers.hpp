// The thread that serves the timers of dispatchers that keep no time.
#pragma once

#include <fermata/platform/event_loop.hpp>
#include <fermata/platform/fork_handler.hpp>

#include <mutex>
#include <thread>

namespace fermata::detail {

class BackgroundTimers final : public TimerThread, ForkHandler {
 public:
  ~BackgroundTimers() { unregister_for_fork(); }

  // Starts the thread if this process has none.
  static Timers& get() {
    auto& self = static_cast<BackgroundTimers&>(timer_thread.get_or_create(create));
    if (FERMATA_UNLIKELY(!self.has_thread_.load())) self.start_thread();
    return self.loop_;
  }

 private:
  BackgroundTimers() { register_for_fork(); }

  // The instance that is used is never destroyed, so that exit does not wait.
  static BackgroundTimers* create() { return new BackgroundTimers(); }

  FERMATA_COLD void start_thread() {
    const std::lock_guard lock(start_mutex_);
    if (has_thread_.load()) return;
    loop_.discard_all();  // after a fork, those of the parent's jobs
    std::thread([this] { loop_.run(); }).detach();
    has_thread_.store(true);
  }

  void stop() noexcept override { loop_.stop(); }

  void prepare_fork() noexcept override {
    start_mutex_.lock();
    loop_.get_timer_lock().lock();
  }
  void resume_in_parent() noexcept override {
    loop_.get_timer_lock().unlock();
    start_mutex_.unlock();
  }
  void reset_in_child() noexcept override {
    const bool is_timer_thread = loop_.is_own_thread();
    loop_.reset_after_fork();
    has_thread_.store(is_timer_thread);
    resume_in_parent();
  }

  EventLoop loop_;
  std::mutex start_mutex_;
  Atomic<bool> has_thread_{false};
};

}  // namespace fermata::detail
