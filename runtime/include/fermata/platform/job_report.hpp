// The job tree as text.
#pragma once

#include <fermata/platform/backtrace.hpp>
#include <fermata/structured/job_state.hpp>

#include <string>

namespace fermata::detail {

// `is_ours(Dispatcher*)` tells the jobs that only this thread can run, and so get a backtrace.
template <class IsOurs>
class JobReport {
 public:
  explicit JobReport(IsOurs is_ours) noexcept : is_ours_(is_ours) {}

  std::string of(JobState& root) {
    const auto enter = [this](JobState& job) {
      if (++jobs_ <= most_jobs) describe(job);
      ++depth_;
      return true;
    };
    root.walk(enter, [this](JobState& /*job*/) { --depth_; });
    if (jobs_ > most_jobs) text_ += "and " + std::to_string(jobs_ - most_jobs) + " more jobs\n";
    return text_;
  }

 private:
  static constexpr std::size_t most_jobs = 200;

  void describe(JobState& job) {
    const std::string indent(depth_ * 2, ' ');
    const bool ours = is_ours_(job.environment().dispatcher);
    text_ += indent + (job.has(scoped_job) ? "scope" : "job");
    if (const auto* const name = job.environment().elements.find<JobName>()) {
      text_ += " \"" + name->text + "\"";
    }
    if (const char* const state = state_unless_waiting(job, ours)) {
      text_ += state;
      return;
    }
    text_ += job.is_cancelled() ? ", cancelling, waits for " : " waits for ";
    text_ += std::string(awaited_by(job, ours)) + "\n";
    if (ours && job.is_in_body()) text_ += backtrace_of(job, indent + "    ", symbols_);
  }

  static const char* state_unless_waiting(JobState& job, bool ours) noexcept {
    if (job.is_completed()) return " has completed\n";
    const bool is_ready =
        ours && job.is_in_body() && !job.handshake().is_parked() && !job.awaits_start();
    return is_ready ? " is running or ready to\n" : nullptr;
  }

  static const char* awaited_by(JobState& job, bool ours) noexcept {
    if (!job.is_in_body()) return "its children";
    if (!ours) return "something on another dispatcher";
    if (const Wait* const wait = job.wait_state().wait()) return wait->description();
    const JobState* const last = job.last_child();
    return last != nullptr && last->has(scoped_job) ? "a scope" : "a continuation";
  }

  IsOurs is_ours_;
  Symbols symbols_;
  std::string text_;
  std::size_t depth_ = 0;
  std::size_t jobs_ = 0;
};

}  // namespace fermata::detail
