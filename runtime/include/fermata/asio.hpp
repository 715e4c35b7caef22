// Asio's executors as dispatchers, and its asynchronous operations as suspend calls.
//
// Needs an Asio with cancellation slots. Define FERMATA_BOOST_ASIO for Boost's.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/asio/operation.hpp>
#include <fermata/fermata.hpp>

namespace fermata {

namespace detail {

// The jobs refer to the caller's frame, so neither a stop nor another handler's exception may end
// this. Such an exception cancels the job, and the first one is returned.
inline std::exception_ptr run_until_completed(net::io_context& context, JobState& job) {
  std::exception_ptr first_failure;
  const auto repeat = [&](auto step) {
    while (!job.is_completed()) {
      try {
        step();
      } catch (...) {
        if (first_failure) {
          report_later_failure(job.context(), abi::capture_exception());
        } else {
          first_failure = abi::capture_exception();
        }
        job.cancel();
      }
    }
  };

  const BlockingScope blocking(nullptr);
  if (blocking.may_have_to_help() || context.get_executor().running_in_this_thread()) {
    // A stop would also end an outer run of the context.
    const CompletionSignal signal(job, [&context] { net::post(context, [] {}); });
    PollInterval poll_interval;
    repeat([&] {
      NestedPoll poll(*find_scheduler(context), context.get_executor());
      const bool has_polled = poll.poll_one();
      if (blocking.run_other_work() || has_polled || poll.wait_one(poll_interval.back_off())) {
        poll_interval.reset();
      }
    });
    return first_failure;
  }

  const auto work = net::make_work_guard(context);
  {
    const CompletionSignal signal(job, [&context] { context.stop(); });
    repeat([&] {
      context.restart();
      if (!job.is_completed()) context.run();
    });
  }
  context.restart();
  return first_failure;
}

}  // namespace detail

// As run_blocking, with `context` as the loop. The calling thread must be the only one to run it.
// An exception from another handler cancels the body, and is thrown once that has ended.
template <class Body, class T = detail::BodyResult<Body>>
T run_blocking(detail::net::io_context& context, Body&& body) {
  detail::check_blocking_depth();
  AsioDispatcher dispatcher(context);
  const Deferred<T> root = detail::start_root(dispatcher, body);
  if (const std::exception_ptr failure = detail::run_until_completed(context, root.async_job())) {
    std::rethrow_exception(failure);
  }
  return root.async_job().template result<true>();
}

}  // namespace fermata

#include <fermata/abi/epilogue.hpp>  // must be last
