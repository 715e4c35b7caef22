// An Asio executor as a dispatcher.
#pragma once

#include <fermata/asio/nested_poll.hpp>
#include <fermata/platform/posting_dispatcher.hpp>

#include <algorithm>
#include <memory>
#include <typeinfo>
#include <vector>

namespace fermata {

namespace detail {

class AsioState final : public PostingDispatcher {
 public:
  explicit AsioState(net::any_io_executor executor)
      : executor_(std::move(executor)),
        scheduler_(find_scheduler(net::query(executor_, net::execution::context))),
        is_io_context_(find_target<net::io_context::executor_type>() != nullptr) {}

  [[nodiscard]] const net::any_io_executor& get_executor() const noexcept { return executor_; }

  // For the completion handlers of operations.
  [[nodiscard]] FERMATA_INLINE net::any_io_executor get_handler_executor() noexcept {
    if (FERMATA_LIKELY(is_io_context_)) return executor_;
    return HandlerExecutor{Counted<AsioState>(this), true};
  }

  // Whether ~OwnedScope is polling on this thread. Coroutines must then be queued, not run.
  FERMATA_INLINE static bool defers_coroutines() noexcept {
    const Deferral* const deferral = *Deferral::innermost;
    return FERMATA_UNLIKELY(deferral != nullptr) && deferral->depth == BlockingScope::get_depth();
  }

  using PostingDispatcher::is_closed;
  using PostingDispatcher::is_shut_down;

  // Only the executor changes the count. An operation needs this state even after close().
  FERMATA_INLINE void add_operations(int count) noexcept {
    operation_count_.store(operation_count_.load() + count);
  }
  [[nodiscard]] bool has_operations() const noexcept { return operation_count_.load() != 0; }

  ThreadAccess get_thread_access() noexcept override {
    if (is_shut_down()) return ThreadAccess::shared;
    if (DispatcherScope::is_at(*this) || is_in_strand<net::io_context::executor_type>() ||
        is_in_strand<net::thread_pool::executor_type>() || is_in_strand<net::any_io_executor>()) {
      return ThreadAccess::exclusive;
    }
    if (scheduler_ == nullptr || !scheduler_->can_dispatch()) return ThreadAccess::unknown;
    return is_io_context_ ? ThreadAccess::exclusive : ThreadAccess::poll_only;
  }

  bool help() noexcept override {
    if (is_shut_down()) return run_next();
    const ThreadAccess access = get_thread_access();
    if (access == ThreadAccess::unknown) {
      const bool is_stopped = scheduler_ != nullptr && scheduler_->stopped();
      if (!is_stopped || !ThreadHistory(*this).is_only_thread()) return false;
    }
    const bool has_run = access == ThreadAccess::exclusive && (run_next_handler() || run_next());
    return poll_scheduler([](NestedPoll& poll) { return poll.poll_one(); }) || has_run;
  }

  bool poll_events(WaitKind kind, std::size_t job_count) noexcept override {
    if (is_shut_down() || (kind != WaitKind::event && kind != WaitKind::none)) return false;
    const bool is_in_executor = get_thread_access() != ThreadAccess::poll_only;
    if (kind == WaitKind::none && is_in_executor) return false;
    Deferral deferral;
    return poll_scheduler([&](NestedPoll& poll) {
      std::size_t handler_count = 0;
      while (handler_count < job_count) {
        const std::size_t deferred_before = deferral.task_count;
        if (!(is_in_executor && run_next_handler()) && !poll.poll_one()) break;
        if (deferral.task_count == deferred_before) ++handler_count;
      }
      return handler_count != 0 || deferral.has_run_own_job;
    });
  }

 private:
  // Collects the tasks that come up while ~OwnedScope polls, and posts them again afterwards.
  struct Deferral {
    Deferral() noexcept : outer(std::exchange(*innermost, this)) {}
    Deferral(const Deferral&) = delete;
    Deferral& operator=(const Deferral&) = delete;
    ~Deferral() {
      *innermost = outer;
      for (const Counted<AsioState>& state : states) state->post_task();
    }

    static constexpr abi::SharedVariable<Deferral*, abi::ThreadSlot::asio_deferral> innermost{};

    Deferral* outer;
    const unsigned depth = BlockingScope::get_depth();
    std::vector<Counted<AsioState>> states;
    std::size_t task_count = 0;
    bool has_run_own_job = false;
  };

  // Calls `Run`, or `Discard` if Asio destroys it uninvoked, which it does when it shuts down.
  template <void (AsioState::*Run)(), void (AsioState::*Discard)() noexcept>
  class Task {
   public:
    explicit Task(AsioState& state) noexcept : state_(&state) {}
    Task(Task&&) noexcept = default;
    Task& operator=(Task&&) = delete;
    ~Task() {
      if (state_) ((*state_).*Discard)();
    }

    void operator()() {
      const Counted<AsioState> state = std::move(state_);
      ((*state).*Run)();
    }

   private:
    Counted<AsioState> state_;
  };

  struct QueuedHandler : ListNode<QueuedHandler> {
    virtual ~QueuedHandler() = default;
    virtual void invoke() = 0;
  };

  template <class Function>
  struct QueuedFunction final : QueuedHandler {
    explicit QueuedFunction(Function&& from) : function(std::move(from)) {}
    void invoke() override { function(); }
    Function function;
  };

  // A thread that blocks inside a strand cannot poll it, so handlers wait here as coroutines do.
  struct HandlerExecutor {
    template <class Function>
    void execute(Function function) const {
      state->submit_handler(std::make_unique<QueuedFunction<Function>>(std::move(function)),
                            may_run_inline);
    }

    [[nodiscard]] net::execution_context& query(net::execution::context_t property) const noexcept {
      return net::query(state->executor_, property);
    }
    [[nodiscard]] HandlerExecutor require(
        net::execution::blocking_t::never_t /*property*/) const noexcept {
      return {state, false};
    }

    friend bool operator==(const HandlerExecutor& left, const HandlerExecutor& right) noexcept {
      return left.state.get() == right.state.get() && left.may_run_inline == right.may_run_inline;
    }
    friend bool operator!=(const HandlerExecutor& left, const HandlerExecutor& right) noexcept {
      return !(left == right);
    }

    Counted<AsioState> state;
    bool may_run_inline;
  };

  // Asio 1.22 does not check the type in `target`.
  template <class Executor>
  [[nodiscard]] const Executor* find_target() const noexcept {
    return executor_.target_type() == typeid(Executor) ? executor_.target<Executor>() : nullptr;
  }

  template <class Inner>
  [[nodiscard]] bool is_in_strand() const noexcept {
    const auto* const strand = find_target<net::strand<Inner>>();
    return strand != nullptr && strand->running_in_this_thread();
  }

  void post_task() noexcept override {
    net::post(executor_, Task<&AsioState::run_or_defer_task, &AsioState::discard_task>(*this));
  }
  void discard_task() noexcept { shut_down(); }

  void run_or_defer_task() {
    if (defers_coroutines()) return defer_task(**Deferral::innermost);
    static thread_local JobMemory memory;
    run_task();
    while (deferred_count_ != 0) {
      --deferred_count_;
      run_next();
    }
  }

  // One task is posted again, and does the work of all.
  void defer_task(Deferral& deferral) {
    ++deferral.task_count;
    const auto is_this = [this](const Counted<AsioState>& state) { return state.get() == this; };
    if (std::any_of(deferral.states.begin(), deferral.states.end(), is_this)) {
      ++deferred_count_;
    } else {
      deferral.states.emplace_back(this);
    }
    const DispatcherScope dispatcher_scope(*this);
    if (BlockingScope::run_reserved_work()) deferral.has_run_own_job = true;
  }

  void submit_handler(std::unique_ptr<QueuedHandler> handler, bool may_run_inline) {
    {
      const SpinLockGuard locked(handler_lock_);
      handlers_.push(*handler.release());
    }
    Task<&AsioState::run_handler_task, &AsioState::discard_handler_task> task(*this);
    if (may_run_inline) return net::dispatch(executor_, std::move(task));
    net::post(executor_, std::move(task));
  }

  std::unique_ptr<QueuedHandler> pop_handler() noexcept {
    const SpinLockGuard locked(handler_lock_);
    return std::unique_ptr<QueuedHandler>(handlers_.pop());
  }
  void run_handler_task() {
    if (const auto handler = pop_handler()) handler->invoke();
  }
  void discard_handler_task() noexcept { pop_handler(); }

  // False if there is none.
  bool run_next_handler() noexcept {
    const auto handler = pop_handler();
    return handler != nullptr && forward_exception([&] { return handler->invoke(), true; });
  }

  template <class Poll>
  bool poll_scheduler(Poll poll) noexcept {
    if (scheduler_ == nullptr) return false;
    return forward_exception([&] {
      NestedPoll nested_poll(*scheduler_, executor_);
      return poll(nested_poll);
    });
  }

  // A handler's exception belongs to the caller of the context's run().
  template <class Action>
  bool forward_exception(Action action) noexcept {
    try {
      return action();
    } catch (...) {
      net::post(executor_,
                [failure = abi::capture_exception()] { std::rethrow_exception(failure); });
      return false;
    }
  }

  const net::any_io_executor executor_;
  AsioScheduler* const scheduler_;
  const bool is_io_context_;
  Atomic<std::ptrdiff_t> operation_count_{0};
  std::size_t deferred_count_ = 0;  // only the executor uses it
  SpinLock handler_lock_;
  List<QueuedHandler> handlers_;
};

}  // namespace detail

// The executor must run one handler at a time: a strand, or an io_context with one thread. It must
// keep running for as long as coroutines use it; they do not count as its work.
class AsioDispatcher final : public detail::PostingDispatcherHandle<detail::AsioState> {
 public:
  explicit AsioDispatcher(detail::net::any_io_executor executor)
      : PostingDispatcherHandle(new detail::AsioState(std::move(executor))) {}
  explicit AsioDispatcher(detail::net::io_context& context)
      : AsioDispatcher(context.get_executor()) {}
  ~AsioDispatcher() {
    if (get_state().has_operations()) get_state().retain();
  }

  [[nodiscard]] const detail::net::any_io_executor& executor() const noexcept {
    return get_state().get_executor();
  }

  bool wants_parallel_work() noexcept override { return false; }
};

}  // namespace fermata
