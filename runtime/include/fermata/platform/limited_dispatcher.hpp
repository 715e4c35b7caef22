// A view of a dispatcher that uses only so many of its threads at once.
#pragma once

#include <fermata/base/counted.hpp>
#include <fermata/platform/fork_handler.hpp>
#include <fermata/platform/process_exit.hpp>
#include <fermata/platform/thread_history.hpp>
#include <fermata/structured/dispatcher_scope.hpp>
#include <fermata/structured/run_queue.hpp>
#include <fermata/structured/spin_lock.hpp>

#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

namespace fermata {

// It limits running, not waiting: a coroutine that suspends makes room for another. With a limit
// of one, its coroutines may share data without a lock.
class LimitedDispatcher final : public Dispatcher {
 public:
  // `underlying` must outlive this.
  LimitedDispatcher(Dispatcher& underlying, std::size_t parallelism)
      : state_(new State(underlying, parallelism)) {}
  ~LimitedDispatcher() {
    if (detail::begin_exit_from_job()) {
      state_->retain();
    } else {
      state_->let_go_of_underlying();
    }
  }

  void dispatch(Runnable& runnable) noexcept override { state_->dispatch(runnable); }
  detail::Timers* timers() noexcept override { return state_->underlying.timers(); }
  bool help() noexcept override { return state_->help() || state_->underlying.help(); }

  ThreadAccess get_thread_access() noexcept override { return state_->get_thread_access(); }
  bool try_run_inline(Runnable& runnable) noexcept override {
    return state_->try_run_inline(runnable);
  }
  bool poll_events(detail::WaitKind kind, std::size_t job_count) noexcept override {
    return state_->underlying.poll_events(kind, job_count);
  }
  detail::Atomic<std::size_t>& get_thread_history() noexcept override {
    return state_->underlying.get_thread_history();
  }

 private:
  // A lane is still at work when its last coroutine ends, and the view may be destroyed.
  class State final : public detail::SharedObject, public Dispatcher, detail::ForkHandler {
   public:
    State(Dispatcher& threads, std::size_t parallelism) : underlying(threads), lanes_(parallelism) {
      if (parallelism == 0) throw std::invalid_argument("the parallelism must be at least one");
      make_lanes_idle();
      register_for_fork();
    }

    void dispatch(Runnable& runnable) noexcept override {
      std::unique_lock lock(lock_);
      queue_.push(runnable);
      start_a_lane(lock);
    }

    // Another lane may have run the last coroutine while a thread is still starting one for it.
    void let_go_of_underlying() noexcept {
      unregister_for_fork();
      if (detail::DispatcherScope::is_at(*this)) return;  // that thread may be this one
      while (starting_.load() != 0) std::this_thread::yield();
    }

    bool help() noexcept override {
      if (blocked_.load() < lanes_.size() || !detail::DispatcherScope::is_at(*this)) return false;
      return run_next();
    }

    ThreadAccess get_thread_access() noexcept override {
      if (detail::DispatcherScope::is_at(*this)) return ThreadAccess::shared;
      const detail::SpinLockGuard locked(lock_);
      return running_count_ < lanes_.size() ? underlying.get_thread_access() : ThreadAccess::none;
    }

    bool try_run_inline(Runnable& runnable) noexcept override {
      if (detail::DispatcherScope::is_at(*this)) return detail::run_if_any(&runnable);
      const detail::Counted<State> self(this);
      return run_within_limit(nullptr, [&] { return underlying.try_run_inline(runnable); });
    }

    Dispatcher& underlying;

   private:
    struct Lane final : Runnable {
      Lane() noexcept
          : Runnable([](Runnable& self) noexcept { static_cast<Lane&>(self).state->serve(self); }) {
      }
      State* state = nullptr;
    };

    void make_lanes_idle() noexcept {
      for (Lane& lane : lanes_) {
        lane.state = this;
        idle_.push(lane);
      }
    }

    // Lanes that other threads ran or were to run do not exist in the child.
    void reset_in_child() noexcept override {
      ::new (&lock_) detail::SpinLock();
      if (detail::DispatcherScope::is_at(*this) ||
          underlying.get_thread_access() != ThreadAccess::none)
        return;
      ::new (&queue_) detail::RunQueue();
      ::new (&idle_) detail::RunQueue();
      make_lanes_idle();
      running_count_ = 0;
      blocked_.store(0);
      starting_.store(0);
    }

    void start_a_lane(std::unique_lock<detail::SpinLock>& lock) noexcept {
      if (queue_.empty() || idle_.empty() || running_count_ == lanes_.size()) return;
      Runnable& lane = *idle_.pop();
      const detail::Counted<State> self(this);
      retain();  // for the lane
      starting_.fetch_add(1);
      lock.unlock();
      underlying.dispatch(lane);
      starting_.fetch_sub(1);
    }

    // A busy lane goes to the back now and then, to be fair to the underlying dispatcher's own
    // work.
    void serve(Runnable& lane) noexcept {
      const auto self = detail::Counted<State>::adopt(this);
      run_within_limit(&lane, [this] {
        constexpr int batch = 16;
        for (int served = 0; served < batch && run_next();) ++served;
        return true;
      });
    }

    // Gives `action()`, or false if the limit is reached. Then `lane`, unless null, becomes idle.
    template <class Action>
    bool run_within_limit(Runnable* lane, Action action) noexcept {
      std::unique_lock lock(lock_);
      bool result = false;
      if (running_count_ < lanes_.size()) {
        ++running_count_;
        // With a coroutine in the queue, `underlying` is alive.
        if (lane != nullptr && !queue_.empty()) detail::record_thread_if_unknown(underlying);
        lock.unlock();
        {
          const detail::DispatcherScope dispatcher_scope(*this, &blocked_);
          result = action();
        }
        lock.lock();
        --running_count_;
      }
      if (lane != nullptr) idle_.push(*lane);
      start_a_lane(lock);
      return result;
    }

    bool run_next() noexcept { return detail::run_first(queue_, lock_); }

    std::vector<Lane> lanes_;
    detail::Atomic<std::size_t> blocked_{0};
    detail::Atomic<std::size_t> starting_{0};
    detail::SpinLock lock_;
    std::size_t running_count_ = 0;  // lanes, and blocked threads in try_run_inline
    detail::RunQueue queue_;
    detail::RunQueue idle_;
  };

  detail::Counted<State> state_;
};

}  // namespace fermata
