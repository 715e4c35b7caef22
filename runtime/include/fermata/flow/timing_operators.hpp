// The operators that decouple the collector from the upstream flow, which runs in its own job.
#pragma once

#include <fermata/flow/pipe.hpp>
#include <fermata/platform/timeout.hpp>

#include <stdexcept>

namespace fermata::detail {

template <class T, class Sink>
FERMATA_SUSPEND void debounce_pipe(Pipe<T>& pipe, nanoseconds timeout, Sink& sink) {
  std::optional<T> pending = pipe.channel.receive();
  while (pending) {
    std::optional<std::optional<T>> newer =
        fermata::with_timeout_or_null(timeout, [&pipe] { return pipe.channel.receive(); });
    if (!newer || !*newer) sink(std::move(*pending));
    pending = newer ? std::move(*newer) : pipe.channel.receive();
  }
  pipe.join();
}

template <class T, class Sink>
FERMATA_SUSPEND void sample_pipe(Pipe<T>& pipe, nanoseconds period, Sink& sink) {
  if (period == nanoseconds::zero()) throw std::invalid_argument("the period must be positive");
  while (!fermata::with_timeout_or_null(period, [&pipe] { pipe.job.join(); })) {
    if (std::optional<T> latest = pipe.channel.try_receive()) sink(std::move(*latest));
  }
  pipe.join();
}

template <class T, class Source>
class TimingOperators : public OperatorFamily<T, Source, TimingOperators<T, Source>> {
 public:
  [[nodiscard]] auto buffer(std::size_t capacity = default_buffer_capacity) const {
    return make_buffered(capacity, {});
  }
  [[nodiscard]] auto conflate() const { return make_buffered(conflated, {}); }
  [[nodiscard]] auto flow_on(const Context& context) const {
    return make_buffered(default_buffer_capacity, context);
  }

  // Emits each element that no other follows within `duration`, and the last.
  template <class Rep, class Period>
  auto debounce(std::chrono::duration<Rep, Period> duration) const {
    return detail::make_flow<T>(
        [upstream = this->get_flow(), timeout = detail::to_nanoseconds(duration)](auto& sink) {
          detail::with_pipe<T>(0, {}, detail::make_producer(upstream),
                               [&](Pipe<T>& pipe) { detail::debounce_pipe(pipe, timeout, sink); });
        });
  }

  // Emits the latest element of each whole period that has one.
  template <class Rep, class Period>
  auto sample(std::chrono::duration<Rep, Period> duration) const {
    return detail::make_flow<T>(
        [upstream = this->get_flow(), period = detail::to_nanoseconds(duration)](auto& sink) {
          detail::with_pipe<T>(conflated, {}, detail::make_producer(upstream),
                               [&](Pipe<T>& pipe) { detail::sample_pipe(pipe, period, sink); });
        });
  }

 private:
  [[nodiscard]] auto make_buffered(std::size_t capacity, const Context& context) const {
    return detail::make_flow<T>([upstream = this->get_flow(), capacity, context](auto& sink) {
      detail::collect_piped<T>(capacity, context, sink, detail::make_producer(upstream));
    });
  }
};

}  // namespace fermata::detail
