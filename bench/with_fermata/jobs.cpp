// Jobs, channels, locks and timers.
#include <fermata/fermata.hpp>

#include <chrono>
#include <optional>

#include "../peer.hpp"

namespace bench::with_fermata {
namespace {

using namespace std::chrono_literals;
using fermata::Channel;
using fermata::run_blocking;
using fermata::Scope;

[[suspend]] long yields(long rounds) {
  long sum = 0;
  for (; sum < rounds; ++sum) fermata::yield();
  return sum;
}

[[suspend]] long awaits(Scope& scope, long rounds) {
  long sum = 0;
  while (rounds-- > 0) sum += scope.async([] { return 1; }).await();
  return sum;
}

[[suspend]] long scopes(long rounds) {
  long sum = 0;
  while (rounds-- > 0) sum += fermata::coroutine_scope([] { return 1; });
  return sum;
}

[[suspend]] long timeouts(long rounds) {
  long sum = 0;
  while (rounds-- > 0) sum += fermata::with_timeout(1h, [] { return 1; });
  return sum;
}

[[suspend]] long parallel_pairs(long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    const auto [one, zero] = fermata::parallel([] { return 1; }, [] { return 0; });
    sum += one + zero;
  }
  return sum;
}

[[suspend]] long cancellable_resumes(long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    sum += fermata::suspend_cancellable_coroutine<int>([](const auto& caller) {
      caller.on_cancel([] {});
      caller.resume(1);
    });
  }
  return sum;
}

[[suspend]] long hops(long rounds) {
  fermata::ThreadPool pool(1);
  restart_clock();
  long sum = 0;
  while (rounds-- > 0) sum += fermata::with_context(pool, [] { return 1; });
  return sum;
}

long launches(long jobs) {
  long count = 0;
  run_blocking([&](Scope& scope) {
    for (long job = 1; job <= jobs; ++job) {
      scope.launch([&count] { ++count; });
      if (job % launch_batch == 0) fermata::yield();
    }
  });
  return count;
}

[[suspend]] void relay(const Channel<int>& in, const Channel<int>& out) {
  while (const std::optional<int> number = in.receive()) out.send(*number);
}

template <bool Selects>
long round_trips(long rounds) {
  const Channel<int> there;
  const Channel<int> back;
  const Channel<int> silent;
  return run_blocking([&](Scope& scope) {
    scope.launch([&] { relay(there, back); });
    long sum = 0;
    for (long round = 0; round < rounds; ++round) {
      there.send(1);
      if constexpr (Selects) {
        const auto pass = [](std::optional<int> number) { return *number; };
        sum += fermata::select(fermata::on_receive(silent, pass), fermata::on_receive(back, pass));
      } else {
        sum += *back.receive();
      }
    }
    there.close();
    return sum;
  });
}

// Runs the body on a pool, or on this thread's loop if `threads` is zero.
template <class Body>
long run_on(std::size_t threads, Body body) {
  std::optional<fermata::ThreadPool> pool;
  const fermata::Context context = threads != 0 ? pool.emplace(threads) : fermata::Context();
  restart_clock();
  const long checksum = run_blocking(context, body);
  pause_clock();
  return checksum;
}

long buffered(long elements, std::size_t threads) {
  return run_on(threads, [elements](Scope& scope) {
    const Channel<int> channel =
        fermata::produce<int>(scope, channel_capacity, [elements](Channel<int>& out) {
          for (long element = 0; element < elements; ++element) out.send(1);
        });
    long sum = 0;
    while (const std::optional<int> number = channel.receive()) sum += *number;
    return sum;
  });
}

long locks(long rounds, std::size_t threads, int jobs) {
  return run_on(threads, [rounds, jobs] {
    fermata::Mutex mutex;
    long count = 0;
    fermata::parallel_for(0, jobs, [&](int /*job*/) {
      for (long left = rounds / jobs; left > 0; --left) {
        const auto guard = mutex.lock();
        ++count;
      }
    });
    return count;
  });
}

[[suspend]] long tree_with_parallel_for(long leaves) {
  if (leaves == 1) return 1;
  long counts[children_per_task];
  fermata::parallel_for(0, children_per_task, [&](int child) {
    counts[child] = tree_with_parallel_for(leaves / children_per_task);
  });
  long sum = 1;
  for (const long count : counts) sum += count;
  return sum;
}

[[suspend]] long tree_with_async(Scope& scope, long leaves) {
  if (leaves == 1) return 1;
  fermata::Deferred<long> children[children_per_task];
  for (fermata::Deferred<long>& child : children) {
    child = scope.async(
        [leaves](Scope& inner) { return tree_with_async(inner, leaves / children_per_task); });
  }
  long sum = 1;
  for (const fermata::Deferred<long>& child : children) sum += child.await();
  return sum;
}

long parallel_for_tree(long leaves, std::size_t threads) {
  return run_on(threads, [leaves] { return tree_with_parallel_for(leaves); });
}

long async_tree(long leaves, std::size_t threads) {
  return run_on(threads, [leaves](Scope& scope) { return tree_with_async(scope, leaves); });
}

[[suspend]] int park(int depth) {
  if (depth > 1) return park(depth - 1) + 1;
  fermata::await_cancellation();
  return 1;
}

// Only cancelling and freeing the jobs is timed.
long parked(long jobs) {
  long started = 0;
  run_blocking([&](Scope& scope) {
    for (long job = 0; job < jobs; ++job) {
      scope.launch([&started] {
        ++started;
        return park(parked_depth);
      });
    }
    fermata::yield();
    report_bytes();
    restart_clock();
    scope.cancel_children();
  });
  return started;
}

long timers(long jobs) {
  long started = 0;
  run_blocking([&](Scope& scope) {
    for (long job = 0; job < jobs; ++job) {
      scope.launch(
          [&started] { fermata::delay(std::chrono::seconds(scattered_seconds(++started))); });
    }
    fermata::yield();
    scope.cancel_children();
  });
  return started;
}

const Peer peer(
    "Fermata",
    {{"yield", [](long n) { return run_blocking([n] { return yields(n); }); }},
     {"launch", launches},
     {"async", [](long n) { return run_blocking([n](Scope& scope) { return awaits(scope, n); }); }},
     {"scope", [](long n) { return run_blocking([n] { return scopes(n); }); }},
     {"timeout", [](long n) { return run_blocking([n] { return timeouts(n); }); }},
     {"parallel", [](long n) { return run_blocking([n] { return parallel_pairs(n); }); }},
     {"cancellable", [](long n) { return run_blocking([n] { return cancellable_resumes(n); }); }},
     {"tree_for", [](long leaves) { return parallel_for_tree(leaves, 0); }},
     {"tree_for_2", [](long leaves) { return parallel_for_tree(leaves, 2); }},
     {"tree_async", [](long leaves) { return async_tree(leaves, 0); }},
     {"tree_async_1", [](long leaves) { return async_tree(leaves, 1); }},
     {"tree_async_2", [](long leaves) { return async_tree(leaves, 2); }},
     {"round_trip", round_trips<false>},
     {"select", round_trips<true>},
     {"buffered", [](long elements) { return buffered(elements, 0); }},
     {"buffered_2", [](long elements) { return buffered(elements, 2); }},
     {"mutex", [](long rounds) { return locks(rounds, 0, 1); }},
     {"mutex_2", [](long rounds) { return locks(rounds, 2, contending_jobs); }},
     {"hop", [](long n) { return run_blocking([n] { return hops(n); }); }},
     {"parked", parked},
     {"timers", timers}});

}  // namespace
}  // namespace bench::with_fermata
