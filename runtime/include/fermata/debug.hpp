// Backtraces and the job tree as text. Code that does not ask for them pays nothing.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/fermata.hpp>
#include <fermata/platform/job_report.hpp>
#include <fermata/structured/wait_frame.hpp>

#include <string>

namespace fermata {

// The suspend functions that wait for this continuation, innermost first; empty if none does yet,
// or any more. Nobody may resume it meanwhile.
template <class T>
std::string backtrace_of(const Continuation<T>& continuation) {
  detail::Coroutine* const coroutine = continuation.parked_coroutine();
  detail::Symbols symbols;
  return coroutine != nullptr ? detail::backtrace_of(*coroutine, "", symbols) : std::string();
}

// The same for the calling coroutine, which lets nothing else run meanwhile.
FERMATA_SUSPEND_DECLARATION std::string current_backtrace();

namespace detail {

// Frames are written only on the way out of a suspension.
struct BacktraceWait {
  static bool resumed(Coroutine& coroutine, abi::Call caller) noexcept {
    Coroutine::suspending_at(caller).set_value<std::string>([&] {
      Symbols symbols;
      return backtrace_of(coroutine, "", symbols);
    });
    return true;
  }
};

}  // namespace detail

inline abi::Step<std::string> current_backtrace_fermata(abi::Call call) {
  const detail::WaitFrame<detail::BacktraceWait> frame(call);
  detail::Coroutine::suspending_at(frame.callee()).wake(detail::Route::in_place);
  return detail::suspended_step<std::string>;
}

// The job and all below it, with names and states. Jobs on the caller's event loop get a backtrace.
FERMATA_SUSPEND_DECLARATION std::string describe_jobs(const Job& job);

inline abi::Step<std::string> describe_jobs_fermata(abi::Call call, const Job& job) {
  const Dispatcher* const own = detail::Coroutine::of(call).environment().dispatcher;
  detail::JobReport report([own](const Dispatcher* other) {
    return other == own && own != nullptr && own->is_serial();
  });
  return abi::complete(call, [&] { return job ? report.of(*job.state()) : std::string(); });
}

}  // namespace fermata

#include <fermata/abi/epilogue.hpp>  // must be last
