// Runs the upstream part of a flow in its own job, which sends the elements through a channel.
#pragma once

#include <fermata/flow/source.hpp>
#include <fermata/structured/channel.hpp>
#include <fermata/structured/scopes.hpp>

namespace fermata::detail {

inline constexpr std::size_t default_buffer_capacity = 64;

template <class Flow>
FERMATA_SUSPEND void send_all(const Flow& flow, const Channel<ElementOf<Flow>>& output) {
  flow.collect([&output](PassedAs<ElementOf<Flow>> value) { output.send(std::move(value)); });
}

// A job that fills a channel for the collecting one. Its failure comes after what it has sent.
// Declare the pipe outside the scope of that job.
template <class T>
class Pipe {
 public:
  explicit Pipe(std::size_t capacity) : channel(capacity) {}
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    if (failure_ && !is_cancellation(failure_)) {
      report_later_failure(job.state()->context(), failure_);
    }
  }

  // `producer(Scope&, Channel<T>&)` must outlive the scope.
  template <class Producer>
  void start(Scope& scope, const Context& context, Producer& producer) {
    job = scope.launch(context, Start::lazy, [this, &producer] {
      try {
        fermata::coroutine_scope([this, &producer](Scope& inner) { producer(inner, channel); });
      } catch (...) {
        failure_ = abi::capture_exception();
      }
      channel.close();
    });
    job.start();
  }

  // Call it at the channel's end. It throws the producer's failure.
  FERMATA_SUSPEND void join() {
    job.join();
    if (failure_) abi::rethrow_exception(std::exchange(failure_, nullptr));
  }

  FERMATA_SUSPEND std::optional<T> receive() {
    std::optional<T> value = channel.receive();
    if (!value) join();
    return value;
  }

  Channel<T> channel;
  Job job;

 private:
  std::exception_ptr failure_;
};

template <class Flow>
auto make_producer(const Flow& flow) {
  return [&flow](Scope& /*scope*/, Channel<ElementOf<Flow>>& output) {
    detail::send_all(flow, output);
  };
}

// Runs `producer` in its own job while `consumer(Pipe<T>&)` runs here, and then cancels it.
template <class T, class Producer, class Consumer>
FERMATA_SUSPEND void with_pipe(std::size_t capacity, const Context& context, Producer producer,
                               Consumer consumer) {
  Pipe<T> pipe(capacity);
  fermata::coroutine_scope([&](Scope& scope) {
    pipe.start(scope, context, producer);
    consumer(pipe);
    pipe.job.cancel();
  });
}

// Passes what `producer(Scope&, Channel<T>&)` sends to the sink.
template <class T, class Producer, class Sink>
FERMATA_SUSPEND void collect_piped(std::size_t capacity, const Context& context, Sink& sink,
                                   Producer producer) {
  detail::with_pipe<T>(capacity, context, std::move(producer), [&sink](Pipe<T>& pipe) {
    while (std::optional<T> value = pipe.receive()) sink(std::move(*value));
  });
}

}  // namespace fermata::detail
