// The functions that make a cold flow.
#pragma once

#include <fermata/flow/flow.hpp>

#include <array>

namespace fermata {

// `body(send)` runs in the collector's job. `send(value)` is cancellable. It throws FlowViolation
// if it is called from another job or context, or after the collector has thrown.
template <class T, class Body>
auto flow(Body body) {
  using Signature = detail::TakesEmitter<T>;
  constexpr bool is_valid = detail::may_accept<Body, Signature, T>;
  static_assert(is_valid, "flow<T> expects a callable that takes auto& or Emit<T>&");
  return detail::make_flow_with<T, Signature, is_valid>(
      std::move(body),
      [](auto& function, auto& sink) { detail::call_with_emitter<T>(sink, function); });
}

namespace detail {

template <class Range, class = void>
inline constexpr bool is_const_iterable = false;
template <class Range>
inline constexpr bool
    is_const_iterable<Range, std::void_t<decltype(std::begin(std::declval<const Range&>()))>> =
        true;

}  // namespace detail

// Keeps the range, and emits a copy of each element. A range that changes as it is read is copied
// for each collection; if it cannot be copied, it can be collected only once.
template <class Range, class T = std::decay_t<decltype(*std::begin(std::declval<Range&>()))>>
auto as_flow(Range range) {
  if constexpr (detail::is_const_iterable<Range>) {
    return fermata::flow<T>([elements = std::move(range)](auto& send) {
      for (auto&& element : elements) send(element);
    });
  } else {
    return fermata::flow<T>([elements = std::move(range)](auto& send) mutable {
      for (auto&& element : elements) send(element);
    });
  }
}

template <class T, class... Rest>
auto flow_of(T first, Rest... rest) {
  return fermata::as_flow(std::array<T, 1 + sizeof...(Rest)>{std::move(first), std::move(rest)...});
}

// `body` takes a Channel<T>&, or a Scope& and that. It runs in a job of its own, and any job may
// send. The flow ends once the body and its children have.
template <class T, class Body>
auto channel_flow(Body body, std::size_t capacity = detail::default_buffer_capacity) {
  using Signature =
      detail::TakesEither<detail::Takes<Scope&, Channel<T>&>, detail::Takes<Channel<T>&>>;
  constexpr bool is_valid = Signature::template Accepts<Body&, void>::value;
  static_assert(is_valid,
                "channel_flow<T> expects a callable that takes Channel<T>&, or Scope& and that");
  return detail::make_flow_with<T, Signature, is_valid>(
      std::move(body), [capacity](auto& function, auto& sink) {
        detail::collect_piped<T>(capacity, {}, sink,
                                 [&function]([[maybe_unused]] Scope& scope, Channel<T>& output) {
                                   if constexpr (detail::is_callable<Body&, Scope&, Channel<T>&>) {
                                     function(scope, output);
                                   } else {
                                     function(output);
                                   }
                                 });
      });
}

namespace detail {

// Ends the channel that callbacks fill.
template <class T, class Unsubscribe>
struct CallbackSubscription {
  ~CallbackSubscription() {
    channel.cancel();
    unsubscribe();
  }

  const Channel<T>& channel;
  mutable Unsubscribe unsubscribe;
};

}  // namespace detail

// `subscribe(Channel<T>)` gives the channel to callbacks, which call `try_send` and `close`, and
// returns the plain callable that unsubscribes them. That is called however the collection ends.
// A callback cannot wait, so `try_send` fails once a limited channel is full.
template <class T, class Subscribe>
auto callback_flow(Subscribe subscribe, std::size_t capacity = unlimited) {
  using Unsubscribe = detail::DecayedResult<Subscribe, Channel<T>&>;
  constexpr bool is_valid = detail::is_callable<Unsubscribe&>;
  static_assert(is_valid,
                "callback_flow<T> expects a callable that takes a Channel<T> and returns a "
                "callable that unsubscribes");
  return detail::make_flow_with<T, detail::Takes<Channel<T>&>, is_valid>(
      std::move(subscribe), [capacity](auto& function, auto& sink) {
        Channel<T> channel(capacity);
        const detail::CallbackSubscription<T, Unsubscribe> subscription{channel, function(channel)};
        while (std::optional<T> value = channel.receive()) sink(std::move(*value));
      });
}

}  // namespace fermata
