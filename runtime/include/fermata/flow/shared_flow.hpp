// A hot flow that broadcasts each element.
#pragma once

#include <fermata/flow/flow.hpp>
#include <fermata/flow/shared_log.hpp>
#include <fermata/structured/cancellation.hpp>

namespace fermata {

namespace detail {

template <class T>
struct SharedElement final : SharedObject {
  explicit SharedElement(const T& original) : value(original) {}
  const T value;
};

template <class T>
struct SharedFlowSource {
  template <class Sink>
  FERMATA_SUSPEND void operator()(Sink& sink) const {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the handle may be reassigned
    const Counted<SharedLog> retained = log;
    SharedLog::Subscriber subscriber(*retained);
    while (true) {
      subscriber.perform();
      T value(static_cast<const SharedElement<T>&>(*subscriber.take_element()).value);
      sink(std::move(value));
    }
  }

  Counted<SharedLog> log;
};

}  // namespace detail

// Gives a copy of each element to every collector. A copyable handle, usable from any thread.
template <class T>
class SharedFlow : public BasicFlow<T, detail::SharedFlowSource<T>> {
  using Log = detail::SharedLog;

 public:
  // A new collector first gets the last `replay` elements. One may lag by `replay + buffer`.
  explicit SharedFlow(std::size_t replay = 0, std::size_t buffer = 0)
      : SharedFlow::BasicFlow({detail::Counted<Log>(new Log(replay, buffer))}) {}

  // Waits for the slowest collector. Cancellable: if it throws, no collector gets the element.
  FERMATA_SUSPEND void send(const T& value) const {
    fermata::ensure_active();
    Log::Emission emission(new detail::SharedElement<T>(value));
    Log::AppendResult result = this->source_.log->try_append(emission);
    if (result == Log::AppendResult::rejected) {
      emission.log->writer_lock.perform();
      emission.is_writer = true;
      while ((result = emission.log->try_append(emission)) == Log::AppendResult::rejected) {
        emission.log->backpressure.perform();
      }
    }
    if (result == Log::AppendResult::committed) return;
    try {
      emission.log->backpressure.perform();
    } catch (...) {
      if (emission.log->retract()) throw;
    }
  }

  // Kotlin's name, which Qt's macro makes unusable.
  FERMATA_SUSPEND void emit(const T& value) const { send(value); }

  [[nodiscard]] std::size_t collectors() const { return this->source_.log->get_subscriber_count(); }
};

}  // namespace fermata
