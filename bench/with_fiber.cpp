// Boost.Fiber, with small stacks from a pool. A fiber cannot be cancelled.
#include <boost/fiber/buffered_channel.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/mutex.hpp>
#include <boost/fiber/operations.hpp>
#include <boost/fiber/pooled_fixedsize_stack.hpp>
#include <boost/fiber/unbuffered_channel.hpp>

#include <array>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "peer.hpp"

namespace bench {
namespace {

namespace fibers = boost::fibers;
constexpr auto success = fibers::channel_op_status::success;

template <class Body>
fibers::fiber spawn(Body body, fibers::launch policy = fibers::launch::post) {
  constexpr std::size_t stack_size = 32'768;
  static thread_local const fibers::pooled_fixedsize_stack stacks(stack_size);
  return {policy, std::allocator_arg, fibers::pooled_fixedsize_stack(stacks), std::move(body)};
}

long yields(long rounds) {
  long sum = 0;
  for (; sum < rounds; ++sum) boost::this_fiber::yield();
  return sum;
}

long launches(long jobs) {
  long count = 0;
  for (long job = 1; job <= jobs; ++job) {
    spawn([&count] { ++count; }).detach();
    if (job % launch_batch == 0) boost::this_fiber::yield();
  }
  return count;
}

long awaits(long rounds) {
  long sum = 0;
  while (rounds-- > 0) spawn([&sum] { ++sum; }).join();
  return sum;
}

// A child that starts at once keeps the tree depth first.
long tree(long leaves) {
  if (leaves == 1) return 1;
  long sum = 1;
  std::array<fibers::fiber, children_per_task> children;
  for (fibers::fiber& child : children) {
    child = spawn(
        [&sum, leaves] {
          const long below = tree(leaves / children_per_task);
          sum += below;
        },
        fibers::launch::dispatch);
  }
  for (fibers::fiber& child : children) child.join();
  return sum;
}

long round_trips(long rounds) {
  fibers::unbuffered_channel<int> there;
  fibers::unbuffered_channel<int> back;
  fibers::fiber relay = spawn([&] {
    for (int number = 0; there.pop(number) == success;) back.push(number);
  });
  long sum = 0;
  while (rounds-- > 0) {
    there.push(1);
    sum += back.value_pop();
  }
  there.close();
  relay.join();
  return sum;
}

// `Producer` is a fiber or a thread.
template <class Producer>
long buffered(long elements) {
  fibers::buffered_channel<int> channel(channel_capacity);
  Producer producer([&channel, elements] {
    for (long element = 0; element < elements; ++element) channel.push(1);
    channel.close();
  });
  long sum = 0;
  for (int number = 0; channel.pop(number) == success;) sum += number;
  producer.join();
  return sum;
}

struct Counter {
  void add(long rounds) {
    while (rounds-- > 0) {
      const std::lock_guard guard(mutex);
      ++count;
    }
  }

  fibers::mutex mutex;
  long count = 0;
};

long locks(long rounds) {
  Counter counter;
  counter.add(rounds);
  return counter.count;
}

long contended_locks(long rounds) {
  Counter counter;
  const auto job = [&counter, rounds] { counter.add(rounds / contending_jobs); };
  const auto two_jobs = [&job] {
    fibers::fiber other(job);
    job();
    other.join();
  };
  std::thread thread(two_jobs);
  two_jobs();
  thread.join();
  return counter.count;
}

const Peer peer("Fiber", {{"yield", yields},
                          {"launch", launches},
                          {"async", awaits},
                          {"tree_async", tree},
                          {"round_trip", round_trips},
                          {"buffered", buffered<fibers::fiber>},
                          {"buffered_2", buffered<std::thread>},
                          {"mutex", locks},
                          {"mutex_2", contended_locks}});

}  // namespace
}  // namespace bench
