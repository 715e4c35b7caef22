// Where a job launches its children.
#pragma once

#include <fermata/base/exit.hpp>
#include <fermata/structured/deferred.hpp>
#include <fermata/structured/job_allocation.hpp>
#include <fermata/structured/unconfined.hpp>

namespace fermata {

enum class Start : unsigned char {
  queued,        // on its dispatcher; not at all if it is cancelled before it starts
  lazy,          // the same, but not until start(), join() or await()
  undispatched,  // at once on this thread, up to its first suspension, even if it is cancelled
};

namespace detail {

template <class T>
class LaunchedJob : public Returning<T, JobState> {
 public:
  static constexpr bool keeps_value = false;

 protected:
  using LaunchedJob::Returning::Returning;

  Coroutine* finished(bool succeeded) noexcept {
    if (this->has_unhandled_failure()) report_unhandled_failure(this->context(), this->exception());
    this->complete(succeeded ? JobState::Phase::value_taken : JobState::Phase::has_no_value);
    return nullptr;
  }
};

// As Environment::add_missing, in a form that stays in registers when nothing is added.
FERMATA_INLINE inline Environment joined(const Environment& inherited, Environment&& added) {
  Dispatcher* const dispatcher =
      added.dispatcher != nullptr ? added.dispatcher : inherited.dispatcher;
  if (added.elements.empty()) return {dispatcher, inherited.elements};
  Elements elements = std::move(added.elements);
  elements.add_missing(inherited.elements);
  return {dispatcher, std::move(elements)};
}

// A launched job is queued, so it needs a dispatcher.
FERMATA_INLINE inline Environment for_child_of(const JobState& parent, Environment&& added) {
  Environment environment = joined(parent.environment(), std::move(added));
  if (FERMATA_UNLIKELY(environment.dispatcher == nullptr)) {
    environment.dispatcher = &dispatchers::unconfined();
  }
  return environment;
}

// Gives the first handle to a job that no other thread knows of.
inline Counted<JobState> first_handle(JobState& job) noexcept {
  job.handshake().retain_unshared();
  return Counted<JobState>::adopt(&job);
}

FERMATA_NOINLINE inline void start_child(JobState& parent, JobState& child, Start start) noexcept {
  if (FERMATA_UNLIKELY(!child.attach_to(parent) || start == Start::undispatched)) {
    watch_thread_exit();
    child.run_job();
  } else if (start == Start::queued || !child.postpone_start()) {
    child.go_on(Route::dispatcher);
  }
}

}  // namespace detail

// Lives until its job's body and all children have ended. Any thread may use it until then.
class Scope {
 public:
  // For the runtime. The job's body must take a Scope&.
  explicit Scope(detail::JobState& job) noexcept : job_(job) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  [[nodiscard]] Context context() const noexcept { return job_.context(); }
  [[nodiscard]] Job job() const noexcept { return Job(&job_); }

  // As for the scope's Job.
  [[nodiscard]] bool is_active() const noexcept { return job_.is_active(); }
  void cancel() const noexcept { job_.cancel(); }
  void cancel_children() const noexcept { job_.cancel_children(); }

  // Starts `body`, which takes a Scope& or nothing, as a child with this scope's context plus
  // `added`. The child owns the body until it completes. In a cancelled scope it is born cancelled.
  template <class Body>
  Job launch(Context added, Start start, Body&& body) {
    return Job(spawn<detail::LaunchedJob>(std::move(added).environment(), start,
                                          std::forward<Body>(body)));
  }
  template <class Body>
  Job launch(Context added, Body&& body) {
    return launch(std::move(added), Start::queued, std::forward<Body>(body));
  }
  template <class Body>
  Job launch(Start start, Body&& body) {
    return Job(spawn<detail::LaunchedJob>({}, start, std::forward<Body>(body)));
  }
  template <class Body>
  Job launch(Body&& body) {
    detail::require_body<std::decay_t<Body>>();  // here, for a short instantiation trace
    return launch(Start::queued, std::forward<Body>(body));
  }

  // The same, and keeps the body's result.
  template <class Body, class T = detail::BodyResult<std::decay_t<Body>>>
  Deferred<T> async(Context added, Start start, Body&& body) {
    return Deferred<T>(
        spawn<detail::AsyncJob>(std::move(added).environment(), start, std::forward<Body>(body)));
  }
  template <class Body>
  auto async(Context added, Body&& body) {
    return async(std::move(added), Start::queued, std::forward<Body>(body));
  }
  template <class Body, class T = detail::BodyResult<std::decay_t<Body>>>
  Deferred<T> async(Start start, Body&& body) {
    return Deferred<T>(spawn<detail::AsyncJob>({}, start, std::forward<Body>(body)));
  }
  template <class Body>
  auto async(Body&& body) {
    detail::require_body<std::decay_t<Body>>();
    return async(Start::queued, std::forward<Body>(body));
  }

 private:
  template <template <class> class Kind, class Argument>
  FERMATA_INLINE detail::Counted<detail::JobState> spawn(detail::Environment&& environment,
                                                         Start start, Argument&& body) {
    using Body = std::decay_t<Argument>;
    unsigned traits = start == Start::lazy ? detail::lazy_job : detail::ordinary_job;
    if (start == Start::undispatched) traits = detail::runs_if_cancelled;
    detail::JobState& child = detail::JobAllocation<Kind<detail::BodyResult<Body>>, Body>::make(
        std::forward<Argument>(body), detail::for_child_of(job_, std::move(environment)), traits);
    detail::Counted<detail::JobState> handle = detail::first_handle(child);
    detail::start_child(job_, child, start);
    return handle;
  }

  detail::JobState& job_;
};

}  // namespace fermata
