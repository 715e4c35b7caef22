// The operators that handle or observe the failure of a flow.
#pragma once

#include <fermata/flow/source.hpp>
#include <fermata/structured/cancellation.hpp>

namespace fermata::detail {

// Returns the flow's own failure, or null. What the sink throws, and Cancelled, pass through.
template <class Flow, class Sink>
FERMATA_SUSPEND std::exception_ptr collect_catching(const Flow& flow, Sink& sink) {
  bool is_in_sink = false;
  try {
    // NOLINTNEXTLINE(performance-unnecessary-value-param)
    flow.collect_unchecked([&](PassedAs<ElementOf<Flow>> value) {
      is_in_sink = true;
      sink(std::move(value));
      is_in_sink = false;
    });
    return nullptr;
  } catch (const Cancelled&) {
    throw;
  } catch (...) {
    if (is_in_sink) throw;
    return abi::capture_exception();
  }
}

template <class T, class Source>
class ErrorOperators : public OperatorFamily<T, Source, ErrorOperators<T, Source>> {
  using Failure = const std::exception_ptr&;

 public:
  // These two see only the failures of the upstream flow, and never Cancelled.

  // `handler(std::exception_ptr)` may also take an emitter.
  template <class F>
  auto catch_error(F handler) const {
    using Signature = TakesEither<Takes<Failure>, TakesEmitter<T, Failure>>;
    constexpr bool is_valid = may_accept<F, Signature, T>;
    static_assert(is_valid,
                  "catch_error expects a callable that takes a std::exception_ptr, and "
                  "optionally "
                  "auto& or Emit<T>&");
    return detail::make_flow_with<T, Signature, is_valid>(
        std::move(handler), [upstream = this->get_flow()](auto& handle, auto& sink) {
          const std::exception_ptr failure = detail::collect_catching(upstream, sink);
          if (!failure) return;
          if constexpr (is_callable<decltype(handle), Failure>) {
            handle(failure);
          } else {
            detail::call_with_emitter<T>(sink, handle, failure);
          }
        });
  }

  // Collects again, at most `max_retries` times, while `predicate(std::exception_ptr)` is true.
  template <class F>
  auto retry(std::size_t max_retries, F predicate) const {
    constexpr bool is_valid = is_predicate<F&, Failure>;
    static_assert(is_valid,
                  "retry expects a callable that takes a std::exception_ptr and returns bool");
    return detail::make_flow_with<T, Takes<Failure>, is_valid>(
        std::move(predicate),
        [upstream = this->get_flow(), max_retries](auto& should_retry, auto& sink) {
          for (std::size_t retry_count = 0;; ++retry_count) {
            const std::exception_ptr failure = detail::collect_catching(upstream, sink);
            if (!failure) return;
            if (retry_count == max_retries || !should_retry(failure)) {
              abi::rethrow_exception(failure);
            }
            fermata::ensure_active();
          }
        });
  }
  [[nodiscard]] auto retry(std::size_t max_retries) const {
    return retry(max_retries, [](Failure /*failure*/) { return true; });
  }

  // Calls `action(std::exception_ptr)` with whatever ends the collection, or null. It handles
  // nothing.
  template <class F>
  auto on_completion(F action) const {
    constexpr bool is_valid = is_callable<F&, Failure>;
    static_assert(is_valid, "on_completion expects a callable that takes a std::exception_ptr");
    return detail::make_flow_with<T, Takes<Failure>, is_valid>(
        std::move(action), [upstream = this->get_flow()](auto& observe, auto& sink) {
          std::exception_ptr cause;
          try {
            upstream.collect_unchecked(sink);
          } catch (...) {
            cause = abi::capture_exception();
          }
          observe(std::as_const(cause));
          if (cause) abi::rethrow_exception(cause);
        });
  }
};

}  // namespace fermata::detail
