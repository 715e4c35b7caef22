// A job that fills a channel.
#pragma once

#include <fermata/structured/channel.hpp>
#include <fermata/structured/scope.hpp>

namespace fermata {

namespace detail {

template <class T, class Body>
struct Producer {
  static constexpr bool takes_scope = std::is_invocable_v<Body&, Scope&, Channel<T>&>;
  using Value =
      typename std::conditional_t<takes_scope, InvocationResult<Body&, Scope&, Channel<T>&>,
                                  InvocationResult<Body&, Channel<T>&>>::type;

  Value operator()(Scope& scope);
  abi::Step<Value> operator()(abi::Call call, [[maybe_unused]] Scope& scope) {
    if constexpr (takes_scope) {
      return abi::invoke(call, body, scope, channel);
    } else if constexpr (is_callable<Body&, Channel<T>&>) {
      return abi::invoke(call, body, channel);
    } else {
      return {};  // `produce` has reported the error
    }
  }

  Body body;
  Channel<T> channel;
};

}  // namespace detail

// Launches `body`, which takes a Channel<T>&, or a Scope& and that. The channel is closed when the
// job completes, with its failure or Cancelled if it did not succeed. Cancelling the channel
// cancels the job.
template <class T, class Body>
Channel<T> produce(Scope& scope, Context added, std::size_t capacity, Body&& body) {
  using Callable = std::decay_t<Body>&;
  static_assert(std::disjunction_v<detail::IsCallable<Callable, Scope&, Channel<T>&>,
                                   detail::IsCallable<Callable, Channel<T>&>>,
                "produce<T> expects a callable that takes Channel<T>&, or Scope& and that");
  Channel<T> channel(capacity);
  const Job job =
      scope.launch(std::move(added), Start::lazy,
                   detail::Producer<T, std::decay_t<Body>>{std::forward<Body>(body), channel});
  channel.state().producer = job;
  try {
    job.on_completion([channel](std::exception_ptr error) { channel.close(std::move(error)); });
  } catch (...) {
    job.cancel();
    throw;
  }
  job.start();
  return channel;
}

template <class T, class Body>
Channel<T> produce(Scope& scope, std::size_t capacity, Body&& body) {
  return fermata::produce<T>(scope, Context(), capacity, std::forward<Body>(body));
}

template <class T, class Body>
Channel<T> produce(Scope& scope, Body&& body) {
  return fermata::produce<T>(scope, 0, std::forward<Body>(body));
}

}  // namespace fermata
