// What is measured, and what each peer must give.
#pragma once

#include <string_view>
#include <vector>

namespace bench {

enum Traits : unsigned {
  leaves_wait = 1,    // `must_wait()` is true
  two_threads = 2,    // the wall's time counts, and not the thread's
  large = 4,          // it is repeated only a few times
  unoptimised = 8,    // it is for the build at -O0
  counts_bytes = 16,  // the figure comes from `report_bytes`
  by_median = 32,     // the kernel's share varies both ways, so the least of many is no better
  is_resident = 64,   // the bytes are those of resident pages, which a fiber's stack adds to
};

// Fermata is to be `factor` times as fast, or as small, as the peer.
struct Goal {
  std::string_view peer;  // empty for the best one
  double factor;
};

struct Workload {
  std::string_view name;
  std::string_view title;
  std::string_view function;  // as the peers call it; empty if build_costs.sh measures it
  long size = 0;              // the function's argument
  long operations = 1;        // what the figure is divided by
  long checksum = 0;          // the function's result
  unsigned traits = 0;
  std::vector<Goal> goals = {};  // beyond being no worse than the best peer

  [[nodiscard]] bool has(Traits trait) const { return (traits & trait) != 0; }

  // Ends the program if the result is wrong.
  void check(std::string_view peer, long result) const;
};

const std::vector<Workload>& all_workloads();

}  // namespace bench
