// The library workloads on native stacks: the thread's own, and those of Boost.Context's fibers.
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "library_workloads.hpp"

namespace bench {
namespace {

namespace context = boost::context;

struct BlockThread {
  void operator()() const { std::this_thread::yield(); }
};

struct SwitchFiber {
  __attribute__((noinline)) void operator()() const { *caller = std::move(*caller).resume(); }
  context::fiber* caller;
};

// Runs `body` up to its first wait. Only the pages of its stack that it touches are resident.
template <class Body>
context::fiber start_fiber(Body body, long& checksum) {
  return context::fiber(std::allocator_arg, context::protected_fixedsize_stack(),
                        [body, &checksum](context::fiber&& caller) {
                          const long result = body(SwitchFiber{&caller});
                          checksum += result;
                          return std::move(caller);
                        })
      .resume();
}

template <long (*Parse)(SwitchFiber)>
long parse_on_fibers(long parse_count) {
  long checksum = 0;
  std::vector<context::fiber> fibers(parse_count);
  for (context::fiber& fiber : fibers) fiber = start_fiber(Parse, checksum);
  report_bytes();
  for (context::fiber& fiber : fibers) {
    if (fiber) fiber = std::move(fiber).resume();
  }
  return checksum;
}

long sort_on_fiber(long key_count) {
  long checksum = 0;
  start_fiber([key_count](SwitchFiber wait) { return sort_keys(key_count, wait); }, checksum);
  return checksum;
}

const Peer blocking_peer(
    "Blocking",
    {{"nlohmann", [](long /*parse_count*/) { return parse_with_nlohmann(BlockThread()); }},
     {"rapidjson", [](long /*parse_count*/) { return parse_with_rapidjson(BlockThread()); }},
     {"sort", [](long key_count) { return sort_keys(key_count, BlockThread()); }}});

const Peer fiber_peer("Context", {{"nlohmann", parse_on_fibers<parse_with_nlohmann>},
                                  {"nlohmann_parked", parse_on_fibers<parse_with_nlohmann>},
                                  {"rapidjson", parse_on_fibers<parse_with_rapidjson>},
                                  {"rapidjson_parked", parse_on_fibers<parse_with_rapidjson>},
                                  {"sort", sort_on_fiber}});

}  // namespace
}  // namespace bench
