// An asynchronous operation of Asio as a suspend call.
#pragma once

#include <fermata/asio/dispatcher.hpp>
#include <fermata/base/thread_token.hpp>
#include <fermata/structured/job_allocation.hpp>
#include <fermata/structured/wait_frame.hpp>

#include <cerrno>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <tuple>
#include <typeinfo>

namespace fermata {

namespace detail {

// Asio's own cache holds two blocks, too few for a server with many connections.
template <class T>
struct OperationAllocator {
  using value_type = T;

  OperationAllocator() = default;
  template <class Other>
  OperationAllocator(OperationAllocator<Other> /*other*/) noexcept {}

  T* allocate(std::size_t count) const {
    return reinterpret_cast<T*>(JobBlock::allocate(count * sizeof(T), alignof(T)));
  }
  void deallocate(T* objects, std::size_t count) const noexcept {
    const JobBlock block{reinterpret_cast<char*>(objects), count * sizeof(T), alignof(T)};
  }

  friend bool operator==(OperationAllocator /*left*/, OperationAllocator /*right*/) { return true; }
  friend bool operator!=(OperationAllocator /*left*/, OperationAllocator /*right*/) {
    return false;
  }
};

// Whether an operation of a cancelled job ended with `code` because of that cancellation. An error
// of the system or of Asio means that it had failed before, unless it says otherwise.
inline bool is_cancellation_error(const AsioError& code, bool was_signalled) noexcept {
  if (!code) return false;
  const std::string_view category = code.category().name();
  constexpr int channel_cancelled = 2;  // its header is experimental
  if (category == "asio.channel") return code.value() == channel_cancelled;
  if (code == net::error::operation_aborted) return true;
  if (category == "system" || category == "generic" || category == "asio.system") {
    return code.value() == ECANCELED || (was_signalled && code.value() == EINTR);
  }
  return was_signalled && category.substr(0, 5) != "asio.";
}

// The same for the exception of `co_spawn`.
inline bool is_cancellation_error(const std::exception_ptr& failure, bool was_signalled) noexcept {
  if (!failure) return false;
  try {
    std::rethrow_exception(failure);
  } catch (const AsioSystemError& error) {
    return is_cancellation_error(error.code(), was_signalled);
  } catch (const net::multiple_exceptions& errors) {
    return is_cancellation_error(errors.first_exception(), was_signalled);
  } catch (...) {
    return false;
  }
}

// Splits what a completion handler takes into a leading error and the values.
template <class... Values>
struct AsioValues {
  static auto of(Values&... values) {
    if constexpr (sizeof...(Values) > 1) {
      return std::tuple<Values...>(std::move(values)...);
    } else if constexpr (sizeof...(Values) == 1) {
      return (std::move(values), ...);
    }
  }
};

template <class... Values>
struct AsioOutcome : AsioValues<Values...> {
  static AsioError error(const Values&... /*values*/) noexcept { return {}; }
};

template <class... Values>
struct AsioOutcome<AsioError, Values...> {
  static AsioError error(const AsioError& code, const Values&... /*values*/) noexcept {
    return code;
  }
  static auto of(AsioError& code, Values&... values) {
    if (code) throw AsioSystemError(code);
    return AsioValues<Values...>::of(values...);
  }
};

template <class... Values>
struct AsioOutcome<std::exception_ptr, Values...> {
  static std::exception_ptr error(const std::exception_ptr& failure,
                                  const Values&... /*values*/) noexcept {
    return failure;
  }
  static auto of(std::exception_ptr& failure, Values&... values) {
    if (failure) std::rethrow_exception(failure);
    return AsioValues<Values...>::of(values...);
  }
};

// Everything but `cancel` and `abandon` happens on the executor. A canceller only wakes the
// coroutine, which then signals the operation and waits again, for the handler.
//
// A system call spoils the prediction of returns, so that each native frame between the handler and
// the next operation costs about 15 ns. Hence the inlining.
template <bool Throws, class... Arguments>
class AsioCall final : public Wait, Runnable {
  using Outcome = AsioOutcome<Arguments...>;

 public:
  using Result = std::conditional_t<Throws, decltype(Outcome::of(std::declval<Arguments&>()...)),
                                    std::tuple<Arguments...>>;

  AsioCall(Coroutine& coroutine, AsioState& state) noexcept
      : Runnable(complete_abandoned), coroutine_(coroutine), state_(state) {
    state_.add_operations(1);
    JobState::set_wait_kind(coroutine_, WaitKind::event);
  }
  ~AsioCall() {
    state_.add_operations(-1);
    JobState::set_wait_kind(coroutine_, WaitKind::none);
  }

  template <class Initiate>
  FERMATA_INLINE static abi::Step<Result> run(abi::Call call, Initiate& initiate) {
    Coroutine& coroutine = active_coroutine(call);
    Dispatcher* const dispatcher = coroutine.environment().dispatcher;
    if (dispatcher == nullptr || typeid(*dispatcher) != typeid(AsioDispatcher)) {
      throw std::logic_error("an Asio operation must be awaited on an AsioDispatcher");
    }
    AsioState& state = static_cast<AsioDispatcher&>(*dispatcher).get_state();
    if (FERMATA_UNLIKELY(state.is_shut_down())) raise<BrokenContinuation>();
    const WaitFrame<AsioCall> frame(call, coroutine, state);
    AsioCall& self = frame.state();
    try {
      initiate(Handler(self));
    } catch (...) {
      self.~AsioCall();
      throw;
    }
    self.initiating_thread_.store(nullptr);
    Coroutine::suspending_at(frame.callee());
    if (self.has_ended_) {
      coroutine.wake(Route::in_place);
    } else if (!coroutine.wait_state().begin(self)) {
      self.cancel(coroutine);
    }
    self.initiated_ = true;
    return suspended_step<Result>;
  }

  void cancel(Coroutine& coroutine) noexcept override { coroutine.wake(Route::dispatcher); }
  [[nodiscard]] const char* description() const noexcept override { return "an Asio operation"; }

  bool resumed(Coroutine& coroutine, abi::Call caller) noexcept {
    if (FERMATA_UNLIKELY(!has_ended_)) {
      signalled_ = true;
      // The slot of an abandoned operation refers to objects that may have been destroyed.
      if (!is_abandoned_.load() && !state_.is_shut_down()) {
        signal_.emit(net::cancellation_type::terminal);
      }
      return false;
    }
    if (FERMATA_UNLIKELY(coroutine.wait_state().is_cancelled()) && has_ended_by_cancellation()) {
      coroutine.error = cancellation();
    } else if (FERMATA_UNLIKELY(!arguments_)) {
      coroutine.set_broken();
    } else {
      coroutine.attempt_call([&] { return abi::complete(caller, [this] { return result(); }); });
    }
    this->~AsioCall();
    return true;
  }

 private:
  class Handler {
   public:
    using executor_type = net::any_io_executor;
    using allocator_type = OperationAllocator<void>;
    using cancellation_slot_type = net::cancellation_slot;

    explicit Handler(AsioCall& call) noexcept : call_(&call) {}
    Handler(Handler&& other) noexcept
        : call_(other.call_), is_owner_(std::exchange(other.is_owner_, false)) {}
    Handler& operator=(Handler other) noexcept {
      std::swap(call_, other.call_);
      std::swap(is_owner_, other.is_owner_);
      return *this;
    }
    FERMATA_INLINE ~Handler() {
      if (FERMATA_UNLIKELY(is_owner_)) call_->abandon();
    }

    [[nodiscard]] executor_type get_executor() const noexcept {
      return call_->state_.get_handler_executor();
    }
    [[nodiscard]] static allocator_type get_allocator() noexcept { return {}; }
    [[nodiscard]] cancellation_slot_type get_cancellation_slot() const noexcept {
      return call_->signal_.slot();
    }
    FERMATA_INLINE void operator()(Arguments... arguments) const noexcept {
      is_owner_ = false;
      call_->arguments_.emplace(std::move(arguments)...);
      call_->complete();
    }

   private:
    AsioCall* call_;
    mutable bool is_owner_ = true;
  };

  // For a handler that is destroyed uninvoked, on any thread.
  FERMATA_COLD void abandon() noexcept {
    if (initiating_thread_.load() == get_thread_token()) return complete();
    is_abandoned_.store(true);
    if (!state_.is_closed() && !is_exiting_from_job()) coroutine_.dispatch_as_own(*this);
  }
  static void complete_abandoned(Runnable& self) noexcept {
    static_cast<AsioCall&>(self).complete();
  }

  FERMATA_INLINE void complete() noexcept {
    has_ended_ = true;
    if (!initiated_ || (!signalled_ && !coroutine_.wait_state().claim(*this))) return;
    if (AsioState::defers_coroutines()) return coroutine_.wake(Route::dispatcher);
    if (!coroutine_.handshake().publish(Route::in_place)) return;
    const DispatcherScope dispatcher_scope(state_);
    JobState* const job = JobState::of(coroutine_);
    return job != nullptr ? job->run_job() : coroutine_.run();
  }

  // `result()` reports a partial transfer, whose size would otherwise be lost.
  [[nodiscard]] bool has_ended_by_cancellation() const noexcept {
    if (!arguments_) return true;
    if constexpr (std::is_same_v<Result, std::tuple<AsioError, std::size_t>> && !Throws) {
      const AsioError& code = std::get<0>(*arguments_);
      if (code == net::error::operation_aborted && std::get<1>(*arguments_) != 0) return false;
    }
    return is_cancellation_error(std::apply(Outcome::error, *arguments_), signalled_);
  }

  Result result() {
    if constexpr (Throws) {
      return std::apply(Outcome::of, *arguments_);
    } else {
      return std::move(*arguments_);
    }
  }

  Coroutine& coroutine_;
  AsioState& state_;
  Atomic<const void*> initiating_thread_{get_thread_token()};
  net::cancellation_signal signal_;
  std::optional<std::tuple<Arguments...>> arguments_;
  Atomic<bool> is_abandoned_{false};
  bool has_ended_ = false;  // the handler has been invoked or destroyed
  bool initiated_ = false;
  bool signalled_ = false;
};

}  // namespace detail

// An Asio operation that has not been started. Its handler would take `Arguments`.
template <class Initiate, class... Arguments>
class [[nodiscard]] AsioOperation {
  using Throwing = detail::AsioCall<true, Arguments...>;
  using Returning = detail::AsioCall<false, Arguments...>;

 public:
  explicit AsioOperation(Initiate initiate) : initiate_(std::move(initiate)) {}

  // Starts it, and gives nothing, its value or a tuple of its values. An error is thrown.
  // Cancellation reaches it through its slot, but the call ends only once the handler has run.
  FERMATA_SUSPEND_TEMPLATE typename Throwing::Result await() && {
    return abi::never<typename Throwing::Result>();
  }
  FERMATA_INLINE abi::Step<typename Throwing::Result> await_fermata(abi::Call call) && {
    return Throwing::run(call, initiate_);
  }

  // The same, but gives all that the handler takes, with the error.
  FERMATA_SUSPEND_TEMPLATE std::tuple<Arguments...> result() && {
    return abi::never<std::tuple<Arguments...>>();
  }
  FERMATA_INLINE abi::Step<std::tuple<Arguments...>> result_fermata(abi::Call call) && {
    return Returning::run(call, initiate_);
  }

 private:
  Initiate initiate_;
};

// The completion token that gives an AsioOperation: `socket.async_read_some(buffer,
// lazily).await()`.
struct Lazily {};
inline constexpr Lazily lazily{};

}  // namespace fermata

template <class R, class... Arguments>
class fermata::detail::net::async_result<fermata::Lazily, R(Arguments...)> {
 public:
  template <class Initiation, class... Parameters>
  static auto initiate(Initiation initiation, fermata::Lazily /*token*/, Parameters... parameters) {
    auto start = [kept = std::move(initiation),
                  given =
                      std::tuple<Parameters...>(std::move(parameters)...)](auto handler) mutable {
      std::apply(
          [&](Parameters&... each) { std::move(kept)(std::move(handler), std::move(each)...); },
          given);
    };
    return fermata::AsioOperation<decltype(start), std::decay_t<Arguments>...>(std::move(start));
  }
};
