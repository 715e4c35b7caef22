// Runs each workload for each peer that is linked in, and prints a record of every repetition:
// workload, peer, figure and checksum, between tabs. It takes Google Benchmark's flags.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "peer.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

struct Entry {
  const char* peer;
  Function function;
};

std::vector<Entry>& entries() {
  static std::vector<Entry> all;
  return all;
}

// The repetition that is running.
struct Repetition {
  const Workload* workload = nullptr;
  bool waits = false;
  bool is_paused = false;
  double nanoseconds = 0;  // less the clock's reading, while that runs
  double bytes = 0;
} current;

double read_clock() {
  timespec time{};
  clock_gettime(current.workload->has(two_threads) ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID,
                &time);
  return (static_cast<double>(time.tv_sec) * 1e9) + static_cast<double>(time.tv_nsec);
}

double read_resident_bytes() {
  malloc_trim(0);
  std::ifstream totals("/proc/self/smaps_rollup");
  std::string label;
  while (totals >> label && label != "Anonymous:") {
  }
  double kilobytes = 0;
  totals >> kilobytes;
  return kilobytes * 1024;
}

double allocated_bytes() {
  if (current.workload->has(is_resident)) return read_resident_bytes();
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

void measure(benchmark::State& state, const Workload* workload, const Entry& entry) {
  for ([[maybe_unused]] const auto iteration : state) {
    const bool in_bytes = workload->has(counts_bytes);
    current = {workload, workload->has(leaves_wait)};
    if (in_bytes) current.bytes = -allocated_bytes();
    restart_clock();
    const long checksum = entry.function.run(workload->size);
    pause_clock();
    workload->check(entry.peer, checksum);
    std::printf("%s\t%s\t%.0f\t%ld\n", std::string(workload->name).c_str(), entry.peer,
                in_bytes ? current.bytes : current.nanoseconds, checksum);
  }
}

int repetitions_of(const Workload& workload) {
  if (workload.has(counts_bytes)) return 1;
  if (workload.has(by_median)) return 301;
  if (workload.has(large)) return 5;
  return workload.has(two_threads) ? 15 : 60;
}

void register_benchmarks(bool once) {
#ifdef __OPTIMIZE__
  constexpr bool is_optimised = true;
#else
  constexpr bool is_optimised = false;
#endif
  for (const Workload& workload : all_workloads()) {
    for (const Entry& entry : entries()) {
      if (entry.function.name != workload.function || workload.has(unoptimised) == is_optimised) {
        continue;
      }
      const std::string name = std::string(workload.name) + "/" + entry.peer;
      benchmark::RegisterBenchmark(name.c_str(), measure, &workload, entry)
          ->Iterations(1)
          ->Repetitions(once ? 1 : repetitions_of(workload));
    }
  }
}

// For the script, and the peers in other languages.
void list_workloads() {
  for (const Workload& workload : all_workloads()) {
    if (workload.function.empty()) continue;
    std::printf("%s %s %ld %d %d %d\n", std::string(workload.name).c_str(),
                std::string(workload.function).c_str(), workload.size,
                static_cast<int>(workload.has(leaves_wait)),
                static_cast<int>(workload.has(counts_bytes)), repetitions_of(workload));
  }
}

struct SilentReporter final : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

}  // namespace

Peer::Peer(const char* name, std::initializer_list<Function> functions) {
  for (const Function& function : functions) entries().push_back({name, function});
}

bool must_wait() { return current.waits; }

void restart_clock() {
  current.nanoseconds = 0;
  resume_clock();
}

void pause_clock() {
  if (!current.is_paused) current.nanoseconds += read_clock();
  current.is_paused = true;
}

void resume_clock() {
  current.is_paused = false;
  current.nanoseconds -= read_clock();
}

void report_bytes() {
  if (current.workload->has(counts_bytes)) current.bytes += allocated_bytes();
}

}  // namespace bench

int main(int argc, char** argv) {
  // Repetitions of the peers alternate, so that a slow minute is slow for all.
  std::string interleaving = "--benchmark_enable_random_interleaving=true";
  std::vector<char*> arguments(argv, argv + argc);
  arguments.insert(arguments.begin() + 1, interleaving.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  const std::string mode = count > 1 ? arguments[1] : "";
  if (count > 2 || (count == 2 && mode != "--list" && mode != "--once")) {
    static_cast<void>(std::fputs("usage: measure [--list | --once] [--benchmark_...]\n", stderr));
    return 2;
  }
  if (mode == "--list") return bench::list_workloads(), EXIT_SUCCESS;

  // The C and C++ libraries leave out their locks until a process has had a second thread.
  std::thread([] {}).join();
  bench::register_benchmarks(mode == "--once");
  bench::SilentReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
}
