#include "workloads.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>
#include <utility>

#include "peer.hpp"

namespace bench {
namespace {

constexpr long thousand = 1'000;
constexpr long rounds = 20'000;
constexpr long million = 1'000'000;
constexpr long tasks_in_tree = 1'111'111;

// The function does `size` operations, and each adds `worth` to the checksum.
Workload each(std::string_view name, std::string_view title, std::string_view function, long size,
              long worth = 1, unsigned traits = 0, std::vector<Goal> goals = {}) {
  return {name, title, function, size, size, size * worth, traits, std::move(goals)};
}

// The function adds up the numbers below its argument.
Workload generated(std::string_view name, std::string_view title, std::string_view function,
                   unsigned traits, std::vector<Goal> goals = {}) {
  constexpr long sum = rounds * (rounds - 1) / 2;
  return {name, title, function, rounds, rounds, sum, traits, std::move(goals)};
}

// The same after `tripled` and `is_even`.
Workload streamed(std::string_view name, std::string_view title, std::vector<Goal> goals = {}) {
  constexpr long sum = 3 * (rounds / 2) * ((rounds / 2) - 1);
  return {name, title, name, rounds, rounds, sum, 0, std::move(goals)};
}

// The function is given the number of leaves, and counts all tasks.
Workload tree(std::string_view name, std::string_view title, unsigned traits,
              std::vector<Goal> goals = {}) {
  return {name,          title,         name,           million,
          tasks_in_tree, tasks_in_tree, large | traits, std::move(goals)};
}

Workload http(std::string_view name, std::string_view title, long chunk_size) {
  return {name, title, "http", chunk_size, static_cast<long>(http_requests().size()), http_weight};
}

Workload parsed(std::string_view name, std::string_view title) {
  const auto byte_count = static_cast<long>(json_document().size());
  return {name,       title,
          name,       1,
          byte_count, json_record_count,
          0,          {{{}, 1 / 1.15}, {"Blocking", 1 / 1.15}, {"Context", 1 / 1.15}}};
}

Workload parked_parse(std::string_view name, std::string_view title) {
  return each(name, title, name, 2 * thousand, json_record_count,
              leaves_wait | counts_bytes | is_resident, {{{}, 10}});
}

Workload build_cost(std::string_view name, std::string_view title, double factor = 1) {
  return {name, title, {}, 0, 1, 0, 0, {{{}, factor}}};
}

std::vector<Workload> declare_workloads() {
  constexpr long chain = chain_depth + 1;
  constexpr long guarded = (2 * chain_depth) + 1;
  constexpr long sentence = 9;
  constexpr long deep = 5'000;
  constexpr long sawtooth = 200;
  constexpr long sawtooth_calls = sawtooth * (sawtooth + 1) / 2;
  constexpr double transpiling = 1 / 1.2;
  constexpr double building = 1 / 1.5;
  return {
      {"fib",
       "fib(30), never waits, per call",
       "fib",
       30,
       2'692'537,
       832'040,
       large,
       {{"C++20 bump", 3}, {"Kotlin", 2}}},
      each("chain_ready", "8 calls deep, leaf ready", "chain", rounds, chain, 0, {{{}, 6}}),
      each("chain_waits", "8 calls deep, leaf suspends", "chain", rounds, chain, leaves_wait,
           {{{}, 2}}),
      each("resume_raw", "bare suspend and resume", "resume_raw", rounds),
      each("resume_checked", "the same with `suspend_coroutine`", "resume_checked", rounds),
      each("string_ready", "string through 2 calls, ready", "string", rounds, sentence),
      each("string_waits", "string through 2 calls, suspends", "string", rounds, sentence,
           leaves_wait),
      each("move_only_ready", "move-only result, ready", "move_only", rounds),
      each("move_only_waits", "move-only result, suspends", "move_only", rounds, 1, leaves_wait),
      each("raii_ready", "8 calls with RAII locals, ready", "raii", rounds, guarded),
      each("raii_waits", "8 calls with RAII locals, suspends", "raii", rounds, guarded,
           leaves_wait),
      each("virtual_ready", "virtual call, ready", "virtual", rounds, 2),
      each("virtual_waits", "virtual call, suspends", "virtual", rounds, 2, leaves_wait),
      each("cross_file_ready", "call to another file, ready", "cross_file", rounds, 2),
      each("cross_file_waits", "call to another file, suspends", "cross_file", rounds, 2,
           leaves_wait),
      each("try_ready", "that call inside `try`, ready", "try", rounds, 2),
      each("try_waits", "that call inside `try`, suspends", "try", rounds, 2, leaves_wait),
      each("throw_1_ready", "exception through 1 frame", "throw_1", 200, 3),
      each("throw_1_waits", "the same after a suspension", "throw_1", 200, 3, leaves_wait),
      each("throw_16_ready", "exception through 16 frames", "throw_16", 50, 33),
      each("throw_16_waits", "the same after a suspension", "throw_16", 50, 33, leaves_wait),
      each("recursion_ready", "recursion 5,000 deep, per call", "recursion", deep),
      each("recursion_waits", "the same, leaf suspends", "recursion", deep, 1, leaves_wait),
      {"sawtooth", "recursion to each depth up to 200, suspends", "sawtooth", sawtooth,
       sawtooth_calls, sawtooth_calls, leaves_wait},
      http("http_4096", "HTTP parser, chunks of 4,096, per byte", 4096),
      http("http_1", "HTTP parser, chunks of 1, per byte", 1),

      parsed("nlohmann", "nlohmann/json, input ready, per byte"),
      parsed("rapidjson", "rapidjson's reader, input ready, per byte"),
      each("sort", "`std::sort`, comparator ready, per key", "sort", rounds, 1, 0,
           {{{}, 1 / 1.5}, {"Blocking", 1 / 1.5}, {"Context", 1 / 1.5}}),
      parked_parse("nlohmann_parked", "resident bytes per parked nlohmann/json parse"),
      parked_parse("rapidjson_parked", "resident bytes per parked rapidjson parse"),

      generated("generator", "generator in the same file", "generator", 0, {{{}, 2}}),
      generated("generator_far", "generator in another file", "generator_far", 0, {{{}, 2}}),
      generated("generator_recursive", "recursive generator, 15 deep", "generator_recursive", 0),
      streamed("flow", "flow with map and filter, same file", {{{}, 3}}),
      streamed("flow_far", "the same, source in another file", {{{}, 3}}),
      streamed("flow_erased", "the same, each step erased"),

      each("yield", "`yield`", "yield", rounds),
      each("launch", "`launch`, 100 at a time", "launch", rounds),
      each("async", "`async` and `await`", "async", rounds),
      each("scope", "`coroutine_scope`", "scope", rounds),
      each("timeout", "timeout that does not fire", "timeout", rounds),
      each("parallel", "`parallel` of two", "parallel", rounds),
      each("cancellable", "cancellable call, resumed at once", "cancellable", rounds),
      tree("tree_for", "tree of 1.1M tasks, `parallel_for`", 0, {{"libfork", 2}}),
      tree("tree_for_2", "the same on 2 threads", two_threads, {{"libfork", 2}}),
      tree("tree_async", "that tree with `async`, on a loop", 0, {{"Go", 20}}),
      tree("tree_async_1", "the same on a pool of 1", two_threads, {{"Go", 20}}),
      tree("tree_async_2", "the same on a pool of 2", two_threads),
      each("round_trip", "channel round trip", "round_trip", rounds, 1, 0, {{{}, 2}, {"Go", 8.5}}),
      each("select", "the same with a `select` of two", "select", rounds),
      each("buffered", "channel of 64, per element", "buffered", rounds, 1, 0,
           {{{}, 2}, {"Go", 3.3}}),
      each("buffered_2", "the same on 2 threads", "buffered_2", 10 * rounds, 1, two_threads),
      each("mutex", "`Mutex`, uncontended", "mutex", rounds),
      each("mutex_2", "`Mutex`, 4 jobs on 2 threads", "mutex_2", 10 * rounds, 1, two_threads),
      each("hop", "`with_context` to a pool and back", "hop", thousand, 1, two_threads),
      each("parked_bytes", "bytes per parked job, 5 frames deep", "parked", million, 1,
           large | counts_bytes, {{"Kotlin", 2}}),
      each("cancel", "cancelling a million of those, per job", "parked", million, 1, large,
           {{"Go", 2}}),
      each("cancel_few", "cancelling a thousand", "parked", thousand),
      each("timers", "a million timers set and cancelled", "timers", million, 1, large),
      each("timers_few", "a thousand timers", "timers", thousand),
      each("echo", "echo server, per message", "echo", 256, 1, by_median,
           {{"Asio callbacks", 1 / 1.02}, {"Asio", 1}, {"Go", 1}}),
      each("echo_lazily", "the same on Asio's sockets, with `lazily`", "echo_lazily", 256, 1,
           by_median, {{"Asio callbacks", 1 / 1.05}}),
      each("idle_bytes", "bytes per idle connection, of 10,000", "idle", 10 * thousand, 1,
           counts_bytes, {{"Asio", 2}}),

      {"fib_O0", "-O0: fib(18), per call", "fib", 18, 8'361, 2'584, unoptimised},
      each("chain_O0", "-O0: 8 calls deep, leaf suspends", "chain", thousand, chain,
           unoptimised | leaves_wait),
      generated("generator_O0", "-O0: generator", "generator", unoptimised),
      each("async_O0", "-O0: `async` and `await`", "async", thousand, 1, unoptimised),
      each("round_trip_O0", "-O0: channel round trip", "round_trip", thousand, 1, unoptimised),

      build_cost("transpile_calls", "transpiling calls.cpp, ms", transpiling),
      build_cost("transpile_calls_memory", "the same, MB", transpiling),
      build_cost("transpile_jobs", "transpiling jobs.cpp, ms", transpiling),
      build_cost("transpile_jobs_memory", "the same, MB", transpiling),
      build_cost("compile_calls", "transpiling and compiling calls.cpp, ms", building),
      build_cost("compile_calls_size", "its code and data, KB"),
      build_cost("compile_http", "transpiling and compiling http.cpp, ms", building),
      build_cost("compile_http_size", "its code and data, KB"),
      build_cost("include_continuation", "including `continuation.hpp`, ms"),
      build_cost("include_fermata", "including `fermata.hpp`, ms"),
      build_cost("include_asio", "including `asio.hpp`, ms"),
      build_cost("include_coro", "including `coro.hpp`, ms"),
      build_cost("include_debug", "including `debug.hpp`, ms"),
      build_cost("include_test", "including `test.hpp`, ms"),
  };
}

}  // namespace

void Workload::check(std::string_view peer, long result) const {
  if (result == checksum) return;
  std::cerr << name << ": " << peer << " gave " << result << ", not " << checksum << '\n';
  std::exit(EXIT_FAILURE);
}

const std::vector<Workload>& all_workloads() {
  static const std::vector<Workload> workloads = declare_workloads();
  return workloads;
}

std::string_view http_requests() {
  static const std::string requests = [] {
    std::string bytes;
    for (int repeat = 0; repeat < http_repeats; ++repeat) {
      bytes +=
          "GET /index.html HTTP/1.1\r\nHost: example.org\r\nUser-Agent: bench/1.0 (Linux)\r\n"
          "Accept: text/html,application/xhtml+xml\r\nConnection: keep-alive\r\n\r\n"
          "POST /notes HTTP/1.1\r\nHost: example.org\r\nContent-Length: 11\r\n\r\nhello world"
          "POST /notes HTTP/1.1\r\nHost: example.org\r\nTransfer-Encoding: chunked\r\n\r\n"
          "6\r\nhello \r\n6\r\nagain!\r\n0\r\n\r\n";
    }
    return bytes;
  }();
  return requests;
}

std::string_view json_document() {
  static const std::string document = [] {
    std::string text = "[[[1234]]";
    for (long index = 0; index < json_record_count; ++index) {
      text += R"(, {"id": )" + std::to_string(index * 7919) +
              R"(, "name": "a name of medium length", "is_active": true, "ratio": 0.625, )"
              R"("tags": ["first", "second"], "ports": [80, 443, 8080], "owner": null})";
    }
    return text + "]";
  }();
  return document;
}

std::vector<int> make_shuffled_keys(long count) {
  std::vector<int> keys(count);
  std::iota(keys.begin(), keys.end(), 0);
  std::shuffle(keys.begin(), keys.end(), std::mt19937());  // NOLINT(bugprone-random-generator-seed)
  return keys;
}

}  // namespace bench
