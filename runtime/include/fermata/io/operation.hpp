// Runs an operation on a Descriptor as a suspend call: it tries the system call first, and waits
// only if that would block.
#pragma once

#include <fermata/base/declaration.hpp>
#include <fermata/io/descriptor.hpp>
#include <fermata/structured/cancellation.hpp>

#include <optional>

namespace fermata::detail {

// Makes a job whose I/O is always ready yield now and then, so that timers and other jobs run.
class IoBudget {
 public:
  // False if the caller must yield first.
  FERMATA_INLINE static bool try_consume() noexcept {
    constexpr unsigned max_steps_without_suspension = 128;
    if (FERMATA_LIKELY(++get_step_count() <= max_steps_without_suspension)) return true;
    reset();
    return false;
  }

  FERMATA_INLINE static void reset() noexcept { get_step_count() = 0; }

 private:
  FERMATA_INLINE static unsigned& get_step_count() noexcept {
    static thread_local unsigned count = 0;
    return count;
  }
};

// For a step that needs no Descriptor. It checks for cancellation, and yields if that is due.
FERMATA_SUSPEND_DECLARATION void consume_io_budget();

inline abi::Step<void> consume_io_budget_fermata(abi::Call call) {
  active_coroutine(call);
  return IoBudget::try_consume() ? abi::Step<void>{} : suspend_for_yield(call);
}

enum class Attempt : unsigned char { completed, progressed, would_block };

// The base of an operation. The derived class adds:
//
//   static constexpr const char* action     for error messages, such as "read from"
//   Attempt attempt(Target&)                one non-blocking step; it throws on failure
//   Result get_result()                     unless that is void
template <class TargetType, Direction OperationDirection, class ResultType = void>
struct Operation {
  using Target = TargetType;
  using Result = ResultType;
  static constexpr Direction direction = OperationDirection;

  // Called instead of `get_result` if the call throws, before the next operation can start.
  static void abandon(Target& /*target*/, bool /*is_cancelled*/) noexcept {}
};

template <class Operation>
class OperationCall final : public IoRequest {
  using Target = typename Operation::Target;
  using Result = typename Operation::Result;
  using Admission = Descriptor::Admission;

 public:
  OperationCall(Coroutine& coroutine, Target& target, Operation&& operation) noexcept
      : IoRequest(coroutine), target_(&target), operation_(std::move(operation)) {}
  ~OperationCall() { target_->leave(*this, Operation::direction); }

  static abi::Step<Result> start(abi::Call call, Target& target, Operation&& operation) {
    Coroutine& coroutine = active_coroutine(call);
    const WaitFrame<OperationCall> frame(call, coroutine, target, std::move(operation));
    Coroutine::suspending_at(frame.callee());
    return frame.state().run(coroutine, call);
  }

  FERMATA_INLINE bool resumed(Coroutine& coroutine, abi::Call caller) noexcept {
    JobState::set_wait_kind(coroutine, WaitKind::none);
    if (!coroutine.has_error() && poll_cancellation(coroutine)) coroutine.error = cancellation();
    if (FERMATA_LIKELY(!coroutine.has_error())) {
      return coroutine.attempt_call([&]() FERMATA_INLINE { return run(coroutine, caller); });
    }
    end_with_failure();
    return true;
  }

 private:
  // A guard is cheaper than catching and throwing again.
  struct FailureGuard {
    FERMATA_INLINE ~FailureGuard() {
      if (FERMATA_UNLIKELY(call != nullptr)) call->end_with_failure();
    }

    OperationCall* call;
  };

  FERMATA_COLD void end_with_failure() noexcept {
    operation_.abandon(*target_, get_coroutine().wait_state().is_cancelled());
    this->~OperationCall();
  }

  FERMATA_INLINE abi::Step<Result> run(Coroutine& coroutine, abi::Call caller) {
    FailureGuard guard{this};
    if (!advance(coroutine)) {
      guard.call = nullptr;
      return suspended_step<Result>;
    }
    const abi::Step<Result> step = abi::complete(caller, [&]() -> Result {
      if constexpr (!std::is_void_v<Result>) return operation_.get_result();
    });
    guard.call = nullptr;
    this->~OperationCall();
    return step;
  }

  // False if the coroutine must suspend.
  FERMATA_INLINE bool advance(Coroutine& coroutine) {
    while (IoBudget::try_consume()) {
      Admission admission = target_->enter(*this, Operation::direction);
      if (FERMATA_LIKELY(admission == Admission::admitted)) {
        const Attempt attempt = operation_.attempt(*target_);
        if (attempt == Attempt::completed) return true;
        if (attempt == Attempt::would_block) {
          admission = target_->wait_for_edge(*this, Operation::direction);
        }
      }
      if (admission == Admission::suspended || admission == Admission::queued) {
        // A queued request waits for another job, as it would for a Mutex.
        if (admission == Admission::suspended) JobState::set_wait_kind(coroutine, WaitKind::event);
        IoBudget::reset();
        return false;
      }
      if (admission == Admission::cancelled) throw_cancelled();
      if (admission == Admission::closed) {
        target_->throw_error(Operation::action, target_->get_close_reason());
      }
    }
    coroutine.handshake().request_dispatch();
    *yield_reason = YieldReason::other;
    return false;
  }

  Counted<Target> target_;
  Operation operation_;
};

template <class Operation>
FERMATA_SUSPEND_DECLARATION typename Operation::Result perform_operation(
    typename Operation::Target& target, Operation operation);

template <class Operation>
abi::Step<typename Operation::Result> perform_operation_fermata(abi::Call call,
                                                                typename Operation::Target& target,
                                                                Operation operation) {
  return OperationCall<Operation>::start(call, target, std::move(operation));
}

// The size that `call()` returns, or nothing if it would block. Throws any other error.
template <class SystemCall>
FERMATA_INLINE inline std::optional<std::size_t> try_transfer(const Descriptor& descriptor,
                                                              const char* action, SystemCall call) {
  const ssize_t size = retry_on_interrupt(call);
  if (size >= 0) return static_cast<std::size_t>(size);
  if (errno != EAGAIN) descriptor.throw_error(action, to_error_code(errno));
  return std::nullopt;
}

}  // namespace fermata::detail
