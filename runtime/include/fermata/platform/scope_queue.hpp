// The ready jobs of one OwnedScope, so that its destructor can run them whatever their dispatcher.
//
// A runnable cannot be taken back from a dispatcher, so a Task is dispatched in its place. The
// dispatcher and the destructor compete for the task's `claimed` bit, and the loser does nothing.
//
//   posted    Dispatcher::dispatch has returned; only then may the destructor claim the task
//   claimed   a thread runs the job
//   released  the dispatcher is done with the task; this or `posted`, whichever is last, frees it
//   local     the task was not dispatched, because only the destructor's thread could run it
#pragma once

#include <fermata/base/inherited_state.hpp>
#include <fermata/platform/thread_history.hpp>
#include <fermata/structured/dispatcher_scope.hpp>
#include <fermata/structured/job_memory.hpp>

#include <condition_variable>
#include <mutex>

namespace fermata::detail {

// An auto-reset event for one waiting thread.
class WakeSignal {
 public:
  void notify() noexcept {
    const std::lock_guard lock(mutex_);
    is_set_ = true;
    condition_.notify_one();
  }

  // False on timeout.
  bool wait_for(std::chrono::nanoseconds timeout) {
    std::unique_lock lock(mutex_);
    condition_.wait_for(lock, timeout, [this] { return is_set_; });
    return std::exchange(is_set_, false);
  }

 private:
  std::mutex mutex_;
  std::condition_variable condition_;
  bool is_set_ = false;
};

class ScopeQueue final : public DispatchInterceptor {
 public:
  void dispatch(Dispatcher& dispatcher, Runnable& runnable) noexcept override {
    Task& task = *::new (JobMemory::allocate(sizeof(Task))) Task(*this, dispatcher, runnable);
    {
      const SpinLockGuard locked(lock_);
      tasks_.push(task);
      if (FERMATA_UNLIKELY(drain_signal_ != nullptr)) {
        if (&dispatcher != inaccessible_dispatcher_) drain_signal_->notify();
        if (drain_thread_ == std::this_thread::get_id() &&
            infer_thread_access(dispatcher) == ThreadAccess::exclusive) {
          return task.state.store(Task::local);
        }
      }
    }
    dispatcher.dispatch(task);
    task.mark(Task::posted, Task::released);
  }

  // While `signal` is not null, the calling thread is in the destructor.
  void set_drain_signal(WakeSignal* signal) noexcept {
    const SpinLockGuard locked(lock_);
    drain_signal_ = signal;
    drain_thread_ = std::this_thread::get_id();
  }

  // Runs the first job that the calling thread may run. False if there is none. `may_adopt` is
  // asked about a job whose dispatcher's thread is unknown.
  template <class MayAdopt>
  bool try_run_one(MayAdopt may_adopt) noexcept {
    const Claim claim = claim_first(may_adopt);
    if (claim.runnable == nullptr) return false;
    const ActiveTask active_task(*this);
    if (claim.dispatcher->try_run_inline(*claim.runnable)) return true;
    dispatch(*claim.dispatcher, *claim.runnable);
    return false;
  }

  // Whether one of the scope's jobs is on the calling thread's native stack.
  [[nodiscard]] bool is_running_on_current_thread() const noexcept {
    const ActiveTask* active_task = *ActiveTask::innermost;
    while (active_task != nullptr && active_task->queue != this) active_task = active_task->outer;
    return active_task != nullptr;
  }

  // For a dispatcher that will never run `runnable`: frees it if it is a task with no job left.
  static void discard_if_claimed(Runnable& runnable) noexcept {
    if (!runnable.has_run_function(Task::run_posted)) return;
    if ((static_cast<Task&>(runnable).state.load() & Task::claimed) != 0) runnable.run();
  }

 private:
  struct ActiveTask {
    explicit ActiveTask(const ScopeQueue& running) noexcept
        : queue(&running), outer(std::exchange(*innermost, this)) {}
    ActiveTask(const ActiveTask&) = delete;
    ActiveTask& operator=(const ActiveTask&) = delete;
    ~ActiveTask() { *innermost = outer; }

    static constexpr abi::SharedVariable<const ActiveTask*, abi::ThreadSlot::scope_task>
        innermost{};

    const ScopeQueue* queue;  // may dangle once the job has ended
    const ActiveTask* outer;
  };

  struct Claim {
    Dispatcher* dispatcher = nullptr;
    Runnable* runnable = nullptr;
  };

  struct Task final : Runnable, ListNode<Task> {
    static constexpr unsigned posted = 1, claimed = 2, released = 4, local = 8;

    Task(ScopeQueue& owner, Dispatcher& dispatcher, Runnable& runnable) noexcept
        : Runnable(run_posted), queue(owner), job{&dispatcher, &runnable} {}

    static void run_posted(Runnable& runnable) noexcept {
      auto& task = static_cast<Task&>(runnable);
      const unsigned previous = task.state.fetch_or(claimed);
      if ((previous & claimed) != 0) return task.deallocate();
      const Claim job = task.job;
      const ActiveTask active_task(task.queue);
      {
        const SpinLockGuard locked(task.queue.lock_);
        if (task.is_listed()) task.queue.tasks_.remove(task);
      }
      if ((previous & posted) != 0) {
        task.deallocate();
      } else {
        task.mark(released, posted);
      }
      record_thread_if_unknown(*job.dispatcher);
      watch_thread_exit();
      job.runnable->run();
    }

    void mark(unsigned own_bit, unsigned other_bit) noexcept {
      if ((state.fetch_add(own_bit) & other_bit) != 0) deallocate();
    }
    void deallocate() noexcept { JobMemory::deallocate(this, sizeof(Task)); }

    ScopeQueue& queue;
    const Claim job;
    Atomic<unsigned> state{0};
  };

  // A listed task's job has not run, so its dispatcher is alive.
  template <class MayAdopt>
  Claim claim_first(MayAdopt may_adopt) noexcept {
    const SpinLockGuard locked(lock_);
    inaccessible_dispatcher_ = nullptr;
    for (Task* task = tasks_.first(); task != nullptr; task = tasks_.after(*task)) {
      const Claim job = task->job;
      const unsigned state = task->state.load();
      if (state != Task::local && (state != Task::posted || !may_run(job, may_adopt))) continue;
      tasks_.remove(*task);  // first, because the dispatcher frees a task that is claimed
      if (state == Task::local) {
        task->deallocate();
      } else if ((task->state.fetch_or(Task::claimed) & Task::claimed) != 0) {
        return {};
      }
      return job;
    }
    return {};
  }

  template <class MayAdopt>
  bool may_run(const Claim& job, MayAdopt may_adopt) noexcept {
    if (job.dispatcher == inaccessible_dispatcher_) return false;
    const ThreadAccess access = infer_thread_access(*job.dispatcher);
    if (access == ThreadAccess::unknown) return may_adopt(*job.dispatcher, *job.runnable);
    if (access == ThreadAccess::exclusive || access == ThreadAccess::shared) return true;
    inaccessible_dispatcher_ = job.dispatcher;
    return false;
  }

  SpinLock lock_;  // guards what follows
  List<Task> tasks_;
  WakeSignal* drain_signal_ = nullptr;
  std::thread::id drain_thread_;
  const Dispatcher* inaccessible_dispatcher_ = nullptr;  // as of the last claim_first
};

}  // namespace fermata::detail
