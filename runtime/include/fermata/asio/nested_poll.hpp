// Runs the handlers of an execution context from a thread that is blocked, perhaps in one of them.
#pragma once

#include <fermata/abi/process_state.hpp>
#include <fermata/asio/library.hpp>

#include <chrono>
#include <cstddef>
#include <utility>

namespace fermata::detail {

// What runs the handlers of an io_context or a thread_pool. The latter has no public way to poll.
using AsioScheduler = net::detail::io_context_impl;

// Null for another kind of context.
inline AsioScheduler* find_scheduler(net::execution_context& context) {
  return net::has_service<AsioScheduler>(context) ? &net::use_service<AsioScheduler>(context)
                                                  : nullptr;
}

// Afterwards the context is stopped only if it was before, or a handler has stopped it.
//
// A single-threaded scheduler counts what a handler posts only once that handler has returned, so
// running such a post earlier could take the work count to zero and stop the context. One unit of
// work is therefore held for each handler that runs here, until the outer handler has returned.
class NestedPoll {
 public:
  NestedPoll(AsioScheduler& scheduler, net::any_io_executor executor) noexcept
      : scheduler_(scheduler),
        executor_(std::move(executor)),
        outer_(std::exchange(*innermost, this)) {
    scheduler_.work_started();
  }
  NestedPoll(const NestedPoll&) = delete;
  NestedPoll& operator=(const NestedPoll&) = delete;

  ~NestedPoll() {
    *innermost = outer_;
    const bool was_stopped = was_stopped_ || scheduler_.stopped();
    const ReleaseWork release{&scheduler_, held_work_count_};
    if (held_work_count_ != 0 && scheduler_.can_dispatch()) {
      net::post(executor_, release);
    } else {
      release();
    }
    scheduler_.work_finished();
    if (was_stopped) {
      scheduler_.stop();
    } else if (!scheduler_.can_dispatch() && scheduler_.stopped()) {
      scheduler_.restart();
    }
  }

  // These are false if no handler ran. They throw what a handler throws.
  bool poll_one() {
    return run_one([this](AsioError& error) { return scheduler_.poll_one(error); });
  }
  bool wait_one(std::chrono::nanoseconds timeout) {
    const auto microseconds = std::chrono::ceil<std::chrono::microseconds>(timeout).count();
    return run_one([&](AsioError& error) {
      return scheduler_.wait_one(static_cast<long>(microseconds), error);
    });
  }

 private:
  struct ReleaseWork {
    void operator()() const noexcept {
      NestedPoll* poll = *innermost;
      while (poll != nullptr && &poll->scheduler_ != scheduler) poll = poll->outer_;
      if (poll != nullptr) {
        poll->held_work_count_ += count;
        poll->has_run_release_ = true;
        return;
      }
      for (std::size_t index = 0; index < count; ++index) scheduler->work_finished();
    }

    AsioScheduler* scheduler;
    std::size_t count;
  };

  // The previous poll's ReleaseWork does not count as a handler.
  template <class Run>
  bool run_one(Run run) {
    do {
      if (scheduler_.stopped()) {
        was_stopped_ = true;
        scheduler_.restart();
      }
      has_run_release_ = false;
      scheduler_.work_started();
      ++held_work_count_;
      AsioError error;
      if (run(error) == 0) {
        --held_work_count_;
        scheduler_.work_finished();
        return false;
      }
    } while (has_run_release_ && !std::exchange(has_skipped_release_, true));
    return true;
  }

  static constexpr abi::SharedVariable<NestedPoll*, abi::ThreadSlot::asio_poll> innermost{};

  AsioScheduler& scheduler_;
  const net::any_io_executor executor_;
  NestedPoll* const outer_;
  std::size_t held_work_count_ = 0;
  bool was_stopped_ = false;
  bool has_skipped_release_ = false;
  bool has_run_release_ = false;
};

}  // namespace fermata::detail
