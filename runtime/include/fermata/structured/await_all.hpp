// Awaiting several jobs at once.
#pragma once

#include <fermata/structured/deferred.hpp>
#include <fermata/structured/wait_frame.hpp>

#include <tuple>
#include <vector>

namespace fermata {

namespace detail {

// Ends when every job has succeeded, or one has not.
class AllOf : public Wait {
 public:
  explicit AllOf(std::size_t count) : pending_(count) { watches_.reserve(count); }

  void add(JobState& job) { watches_.emplace_back(*this, job); }

  // False if the outcome is known, and the caller must not suspend.
  bool begin(abi::Call call) noexcept {
    bool waits = false;
    for (const Watch& watch : watches_) {
      watch.job->start();
      if (!watch.job->is_completed()) waits = true;
    }
    if (!waits) return false;
    if (!wake_token_.begin(call, *this)) {
      wake_token_.coroutine().error = cancellation();
      return false;
    }
    DeferredWakeList wake_list;
    for (Watch& watch : watches_) watch.job->notify_at_completion(watch, wake_list);
    *yield_reason = YieldReason::joins;
    return true;
  }

  [[nodiscard]] const char* description() const noexcept override { return "await_all"; }

 protected:
  ~AllOf() = default;

  // Sets the coroutine's error unless all jobs have succeeded. A failure beats a cancellation.
  void collect_failure(Coroutine& coroutine) noexcept {
    bool failed = false;
    for (Watch& watch : watches_) {
      JobState& job = *watch.job;
      job.remove_listener(watch);
      if (failed) continue;
      const SpinLockGuard locked(job.lock());
      failed = static_cast<bool>(job.take_failure());
      if (failed || (job.is_completed() && !job.succeeded())) coroutine.error = job.exception();
    }
    if (!coroutine.has_error()) return;
    for (Watch& watch : watches_) {
      const SpinLockGuard locked(watch.job->lock());
      watch.job->supersede_failure();
    }
  }

 private:
  struct Watch final : CompletionListener {
    Watch(AllOf& owner, JobState& watched) noexcept : all(&owner), job(&watched) {}

    void job_completed(JobState& completed, DeferredWakeList& wake_list) noexcept override {
      const bool decides = !completed.succeeded() || all->pending_.fetch_sub(1) == 1;
      if (decides && !all->decided_.exchange(true)) all->wake_token_.claim(wake_list);
    }

    AllOf* all;
    Counted<JobState> job;
  };

  std::vector<Watch> watches_;
  WakeToken wake_token_;
  Atomic<std::size_t> pending_;
  Atomic<bool> decided_{false};
};

template <class Collect, class R = std::invoke_result_t<Collect&>>
class AwaitAllCall final : public AllOf {
 public:
  AwaitAllCall(std::size_t count, Collect collect) : AllOf(count), collect_(collect) {}

  // `add_jobs(AllOf&)` names `count` jobs, and `collect()` gathers their values.
  template <class AddJobs>
  static abi::Step<R> run(abi::Call call, std::size_t count, AddJobs add_jobs, Collect collect) {
    const WaitFrame<AwaitAllCall> frame(call, count, collect);
    add_jobs(frame.state());
    if (frame.state().begin(frame.callee())) return suspended_step<R>;
    Coroutine& coroutine = Coroutine::of(call);
    frame.state().resumed(coroutine, call);
    return take_early_result<R>(coroutine);
  }

  bool resumed(Coroutine& coroutine, abi::Call caller) noexcept {
    collect_failure(coroutine);
    if (!coroutine.has_error()) {
      coroutine.attempt_call([&] { return abi::complete(caller, collect_); });
    }
    this->~AwaitAllCall();
    return true;
  }

 private:
  Collect collect_;
};

template <class T>
OrUnit<T> awaited(const Deferred<T>& deferred) {
  return or_unit([&]() -> T { return deferred.completed_result(); });
}

}  // namespace detail

// Gives what `await` would for each, in order. Throws as soon as one fails or is cancelled, without
// waiting for those before it. Cancellable.
template <class T>
FERMATA_SUSPEND_TEMPLATE std::vector<detail::OrUnit<T>> await_all(
    const std::vector<Deferred<T>>& /*deferreds*/) {
  return abi::never<std::vector<detail::OrUnit<T>>>();
}

template <class T>
abi::Step<std::vector<detail::OrUnit<T>>> await_all_fermata(
    abi::Call call, const std::vector<Deferred<T>>& deferreds) {
  const auto add_jobs = [&](detail::AllOf& all) {
    for (const Deferred<T>& deferred : deferreds) all.add(deferred.async_job());
  };
  const auto collect = [&deferreds] {
    std::vector<detail::OrUnit<T>> values;
    values.reserve(deferreds.size());
    for (const Deferred<T>& deferred : deferreds) values.push_back(detail::awaited(deferred));
    return values;
  };
  return detail::AwaitAllCall<decltype(collect)>::run(call, deferreds.size(), add_jobs, collect);
}

template <class... T>
FERMATA_SUSPEND_TEMPLATE std::tuple<detail::OrUnit<T>...> await_all(
    const Deferred<T>&... /*deferreds*/) {
  return abi::never<std::tuple<detail::OrUnit<T>...>>();
}

template <class... T>
abi::Step<std::tuple<detail::OrUnit<T>...>> await_all_fermata(abi::Call call,
                                                              const Deferred<T>&... deferreds) {
  const auto add_jobs = [&](detail::AllOf& all) { (all.add(deferreds.async_job()), ...); };
  const auto collect = [&deferreds...] {
    return std::tuple<detail::OrUnit<T>...>{detail::awaited(deferreds)...};
  };
  return detail::AwaitAllCall<decltype(collect)>::run(call, sizeof...(T), add_jobs, collect);
}

}  // namespace fermata
