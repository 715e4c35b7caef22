// oneTBB. Its tasks can be cancelled, but run on the native stack and do not suspend.
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <array>
#include <numeric>

#include "peer.hpp"

namespace bench {
namespace {

using Counts = std::array<long, children_per_task>;

template <long (*Body)(long), int Threads = 1>
long run(long size) {
  static tbb::task_arena arena(Threads);
  return arena.execute([size] { return Body(size); });
}

long launches(long jobs) {
  long count = 0;
  tbb::task_group group;
  for (long job = 1; job <= jobs; ++job) {
    group.run([&count] { ++count; });
    if (job % launch_batch == 0) group.wait();
  }
  return count;
}

long awaits(long rounds) {
  long sum = 0;
  tbb::task_group group;
  while (rounds-- > 0) {
    group.run([&sum] { ++sum; });
    group.wait();
  }
  return sum;
}

long parallel_pairs(long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    int one = 0;
    int zero = 1;
    tbb::parallel_invoke([&one] { one = 1; }, [&zero] { zero = 0; });
    sum += one + zero;
  }
  return sum;
}

long tree_with_parallel_for(long leaves) {
  if (leaves == 1) return 1;
  Counts counts;
  tbb::parallel_for(std::size_t{0}, counts.size(), [&](std::size_t child) {
    counts[child] = tree_with_parallel_for(leaves / children_per_task);
  });
  return std::accumulate(counts.begin(), counts.end(), 1L);
}

long tree_with_groups(long leaves) {
  if (leaves == 1) return 1;
  Counts counts;
  tbb::task_group group;
  for (long& count : counts) {
    group.run([&count, leaves] { count = tree_with_groups(leaves / children_per_task); });
  }
  group.wait();
  return std::accumulate(counts.begin(), counts.end(), 1L);
}

const Peer peer("oneTBB", {{"launch", run<launches>},
                           {"async", run<awaits>},
                           {"parallel", run<parallel_pairs>},
                           {"tree_for", run<tree_with_parallel_for>},
                           {"tree_for_2", run<tree_with_parallel_for, 2>},
                           {"tree_async", run<tree_with_groups>},
                           {"tree_async_1", run<tree_with_groups>},
                           {"tree_async_2", run<tree_with_groups, 2>}});

}  // namespace
}  // namespace bench
