// A dispatcher with several threads that steal each other's work, and sleep when there is none.
#pragma once

#include <fermata/platform/fork_handler.hpp>
#include <fermata/platform/javascript_loop.hpp>
#include <fermata/platform/process_exit.hpp>
#include <fermata/platform/work_queue.hpp>
#include <fermata/structured/dispatcher_scope.hpp>
#include <fermata/structured/job_memory.hpp>

#include <algorithm>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace fermata {

// Each thread queues what it dispatches for itself. Now and then it serves the other queues first,
// so nothing starves behind a thread that is busy or blocked.
class ThreadPool final : public Dispatcher, detail::ForkHandler {
 public:
  explicit ThreadPool(std::size_t threads) : ThreadPool(threads, threads) {}

  // Starts further threads, up to `most`, when work arrives and none is idle.
  ThreadPool(std::size_t initial, std::size_t most) : workers_(most) {
    if (initial == 0 || initial > most) {
      throw std::invalid_argument("a ThreadPool starts with between one thread and its most");
    }
    register_for_fork();
    try {
      const std::lock_guard lock(mutex_);
      while (started_.load() < initial) start_worker();
    } catch (...) {
      finish();
      throw;
    }
  }

  // Runs what is queued, then joins the threads. No coroutine may wait to be resumed on the pool.
  ~ThreadPool() { finish(); }

  void dispatch(Runnable& runnable) noexcept override {
    if (Worker* const worker = own_worker()) {
      worker->queue.push(runnable);
      return recruit();
    }
    post(runnable);
  }

  bool help() noexcept override {
    Worker* const worker = own_worker();
    if (worker == nullptr || blocked_.load() < started_.load()) return false;
    return detail::run_if_any(find_work(*worker));
  }

  ThreadAccess get_thread_access() noexcept override {
    return own_worker() != nullptr ? ThreadAccess::shared : ThreadAccess::none;
  }

  bool wants_parallel_work() noexcept override {
    const Worker* const worker = own_worker();
    return workers_.size() > 1 &&
           (worker == nullptr || worker->queue.seems_empty() || has_spare_thread());
  }

 private:
  struct alignas(64) Worker {
    detail::WorkQueue queue;
    ThreadPool* pool = nullptr;
    std::size_t next_victim = 0;
    unsigned turns = 0;
    std::thread thread;
  };

  // Unlike a vector, it stays usable after giving up its memory.
  class WorkerArray {
   public:
    explicit WorkerArray(std::size_t count)
        : owner_(std::make_unique<Worker[]>(count)), first_(owner_.get()), count_(count) {}

    [[nodiscard]] std::size_t size() const noexcept { return count_; }
    [[nodiscard]] Worker* begin() const noexcept { return first_; }
    [[nodiscard]] Worker* end() const noexcept { return first_ + count_; }
    Worker& operator[](std::size_t index) const noexcept { return first_[index]; }
    Worker* release() noexcept { return owner_.release(); }

   private:
    std::unique_ptr<Worker[]> owner_;
    Worker* first_;
    std::size_t count_;
  };

  [[nodiscard]] Worker* own_worker() const noexcept {
    return *current != nullptr && (*current)->pool == this ? *current : nullptr;
  }

  // All under the lock: once that is released, the pool may have been destroyed.
  FERMATA_NOINLINE void post(Runnable& runnable) noexcept {
    const std::lock_guard lock(mutex_);
    inbox_.push(runnable);
    wake_or_start_worker();
  }

  // Needs the mutex.
  void start_worker() {
    Worker& worker = workers_[started_.load()];
    worker.pool = this;
    worker.thread = std::thread([this, &worker] { work(worker); });
    started_.fetch_add(1);
  }

  void work(Worker& worker) noexcept {
    *current = &worker;
    const detail::DispatcherScope dispatcher_scope(*this, &blocked_);
    const detail::JobMemory memory;
    while (*current != nullptr && !is_abandoned_.load() &&
           (detail::run_if_any(find_work(worker)) ||
            detail::spin_until([&] { return detail::run_if_any(steal(worker)); }) || sleep())) {
    }
    if (std::exchange(*current, nullptr) != nullptr) stopped_count_.fetch_add(1);
  }

  FERMATA_INLINE Runnable* find_work(Worker& worker) noexcept {
    constexpr unsigned turns_between_visits = 64;
    Runnable* found = ++worker.turns % turns_between_visits == 0 ? visit(worker) : nullptr;
    if (found == nullptr && FERMATA_UNLIKELY(!inbox_.seems_empty())) found = visit_inbox(worker);
    if (found == nullptr) found = worker.queue.pop();
    return found != nullptr ? found : steal(worker);
  }

  // A fork is interrupted less often, because each interruption leaves more of its tree in memory.
  FERMATA_NOINLINE Runnable* visit(Worker& worker) noexcept {
    constexpr unsigned longest_fork = 2048;
    if (worker.turns % longest_fork == 0) worker.queue.flatten();
    return worker.queue.is_in_fork() ? steal_from(inbox_, worker) : steal(worker);
  }

  // Timers and other threads resume through the inbox, which gets every second turn.
  FERMATA_NOINLINE Runnable* visit_inbox(Worker& worker) noexcept {
    const unsigned period = worker.queue.is_in_fork() ? 8 : 2;
    return worker.turns % period == 1 ? steal_from(inbox_, worker) : nullptr;
  }

  // Tries the inbox and the other workers in rotation.
  FERMATA_NOINLINE Runnable* steal(Worker& thief) noexcept {
    const std::size_t workers = started_.load();
    for (std::size_t tried = 0; tried <= workers; ++tried) {
      const std::size_t index = thief.next_victim++ % (workers + 1);
      detail::WorkQueue& victim = index == workers ? inbox_ : workers_[index].queue;
      if (&victim == &thief.queue) continue;
      if (Runnable* const first = steal_from(victim, thief)) return first;
    }
    return nullptr;
  }

  Runnable* steal_from(detail::WorkQueue& victim, Worker& thief) noexcept {
    detail::RunQueue loot;
    victim.steal(loot);
    Runnable* const first = loot.pop();
    if (first == nullptr) return nullptr;
    const bool has_more = !loot.empty();
    thief.queue.add(loot);
    if (has_more) recruit();
    return first;
  }

  // False if the worker is to end. It counts itself before it looks under each queue's lock, so
  // whoever pushes later sees that it sleeps.
  bool sleep() noexcept {
    std::unique_lock lock(mutex_);
    sleepers_.fetch_add(1);
    const auto has_work = [](Worker& worker) { return !worker.queue.is_empty(); };
    const bool found =
        !inbox_.is_empty() || std::any_of(workers_.begin(), workers_.end(), has_work);
    if (found || finishing_) {
      sleepers_.fetch_sub(1);
      return found;
    }
    wakeup_.wait(lock, [this] { return wakeups_ != 0; });
    --wakeups_;
    return true;
  }

  [[nodiscard]] bool has_spare_thread() const noexcept {
    return sleepers_.load() != 0 || started_.load() < workers_.size();
  }

  FERMATA_INLINE void recruit() noexcept {
    if (FERMATA_UNLIKELY(has_spare_thread())) recruit_spare_thread();
  }

  FERMATA_NOINLINE void recruit_spare_thread() noexcept {
    const std::lock_guard lock(mutex_);
    wake_or_start_worker();
  }

  // Needs the mutex.
  void wake_or_start_worker() noexcept {
    if (sleepers_.load() != 0) {
      sleepers_.fetch_sub(1);
      ++wakeups_;
      wakeup_.notify_one();
    } else if (started_.load() < workers_.size() && !finishing_) {
      try {
        start_worker();
      } catch (const std::exception&) {
        // The threads that exist will get to the work.
      }
    }
  }

  void finish() noexcept {
    const bool is_exiting = detail::begin_exit_from_job();
    if (own_worker() != nullptr && !is_exiting) {
      abi::fatal("a ThreadPool was destroyed by one of its own threads");
    }
    is_abandoned_.store(is_exiting);
    {
      const std::lock_guard lock(mutex_);
      finishing_ = true;
      while (sleepers_.load() != 0) wake_or_start_worker();
    }
    if (is_exiting) {
      abandon_workers();
    } else {
      for (Worker& worker : workers_) {
        if (worker.thread.joinable()) worker.thread.join();
      }
    }
    unregister_for_fork();
  }

  // A worker may be waiting for the job that called std::exit, so it is not joined.
  void abandon_workers() noexcept {
    const std::size_t other_count = started_.load() - (own_worker() != nullptr ? 1 : 0);
    detail::StallTimer stall_timer;
    while (stopped_count_.load() < other_count && !stall_timer.has_expired()) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      stall_timer.record_poll();
    }
    for (Worker& worker : workers_) {
      if (worker.thread.joinable()) worker.thread.detach();
    }
    detail::keep_until_exit(workers_.release());
  }

  // The child has none of the threads, and must not repeat the parent's queued work. If it was
  // forked by a worker, that thread leaves the pool after its turn.
  void reset_in_child() noexcept override {
    if (own_worker() != nullptr) *current = nullptr;
    for (Worker& worker : workers_) ::new (&worker) Worker();
    ::new (&inbox_) detail::WorkQueue();
    ::new (&mutex_) std::mutex();
    ::new (&wakeup_) std::condition_variable();
    blocked_.store(0);
    started_.store(0);
    sleepers_.store(0);
    wakeups_ = 0;
  }

  static constexpr abi::SharedVariable<Worker*, abi::ThreadSlot::pool_worker> current{};

  WorkerArray workers_;
  detail::WorkQueue inbox_;
  detail::Atomic<std::size_t> blocked_{0};
  detail::Atomic<std::size_t> stopped_count_{0};
  detail::Atomic<bool> is_abandoned_{false};  // by std::exit

  std::mutex mutex_;  // guards every change to what follows
  std::condition_variable wakeup_;
  detail::Atomic<std::size_t> started_{0};
  detail::Atomic<std::size_t> sleepers_{0};  // that have not been told to wake
  std::size_t wakeups_ = 0;
  bool finishing_ = false;
};

// These pools start threads as they need them. They are never destroyed, so exit does not wait.
namespace dispatchers {

#if FERMATA_HAS_JAVASCRIPT_LOOP

inline Dispatcher& cpu() { return javascript(); }
inline Dispatcher& io() { return javascript(); }

#else

// For computing: one thread per core, and at least two.
inline Dispatcher& cpu() {
  constexpr abi::SharedSingleton<Dispatcher, abi::ProcessSlot::cpu_dispatcher> shared{};
  return shared.get_or_create(
      +[] { return new ThreadPool(1, std::max(2U, std::thread::hardware_concurrency())); });
}

// For calls that block: 64 threads, or one per core if that is more.
inline Dispatcher& io() {
  constexpr abi::SharedSingleton<Dispatcher, abi::ProcessSlot::io_dispatcher> shared{};
  return shared.get_or_create(
      +[] { return new ThreadPool(1, std::max(64U, std::thread::hardware_concurrency())); });
}

#endif

}  // namespace dispatchers

}  // namespace fermata
