// C++20 coroutines that call each other. with_fermata/calls.cpp is the same program.
#include <string>

#include "leaf.hpp"

namespace bench::BENCH_FRAMES {
namespace {

Task<int> fib(int n) {
  if (n < 2) co_return co_await Leaf{n};
  const int left = co_await fib(n - 1);
  co_return left + co_await fib(n - 2);
}

template <int Depth>
Task<int> chain(int n) {
  if constexpr (Depth == 1) {
    co_return co_await Leaf{n} + 1;
  } else {
    co_return co_await chain<Depth - 1>(n) + 1;
  }
}

Task<long> chains(long rounds) {
  long sum = 0;
  while (rounds-- > 0) sum += co_await chain<chain_depth>(1);
  co_return sum;
}

Task<long> resumes(long rounds) {
  long sum = 0;
  while (rounds-- > 0) sum += co_await Wait{};
  co_return sum;
}

Task<std::string> read_label(int n) { co_return label(co_await Leaf{n}); }

Task<std::string> read_sentence(int n) {
  std::string text = co_await read_label(n);
  text += '.';
  co_return text;
}

Task<long> strings(long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    const std::string sentence = co_await read_sentence(1);
    sum += static_cast<long>(sentence.size());
  }
  co_return sum;
}

Task<Resource> open_resource(int n) { co_return Resource(co_await Leaf{n}); }

Task<long> resources(long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    const Resource resource = co_await open_resource(1);
    sum += resource.descriptor;
  }
  co_return sum;
}

template <int Depth>
Task<int> guarded_chain(long& count) {
  const Guard guard(count);
  if constexpr (Depth == 1) {
    co_return co_await Leaf{1};
  } else {
    co_return co_await guarded_chain<Depth - 1>(count);
  }
}

Task<long> guarded_chains(long rounds) {
  long count = 0;
  long sum = 0;
  while (rounds-- > 0) sum += co_await guarded_chain<chain_depth>(count);
  co_return sum + count;
}

Task<long> virtual_calls(long rounds) {
  Source& source = far_source();
  long sum = 0;
  while (rounds-- > 0) sum += co_await source.read(1);
  co_return sum;
}

Task<long> far_calls(long rounds) {
  long sum = 0;
  while (rounds-- > 0) sum += co_await far_call(1);
  co_return sum;
}

Task<long> tried_calls(long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    try {
      sum += co_await far_call(1);
    } catch (const Failure& failure) {
      sum -= failure.number;
    }
  }
  co_return sum;
}

Task<> throw_from(int depth, long& count) {
  const Guard guard(count);
  if (depth == 1) throw Failure{co_await Leaf{1}};
  co_await throw_from(depth - 1, count);
}

Task<long> throws(long rounds, int depth) {
  long count = 0;
  while (rounds-- > 0) {
    try {
      co_await throw_from(depth, count);
    } catch (const Failure& failure) {
      count += failure.number;
    }
  }
  co_return count;
}

Task<long> descend(long depth) {
  if (depth == 1) co_return co_await Leaf{1};
  long sum = co_await descend(depth - 1);
  consume(sum, 1);
  co_return sum;
}

Task<long> sawtooth(long deepest) {
  long sum = 0;
  for (long depth = 1; depth <= deepest; ++depth) sum += co_await descend(depth);
  co_return sum;
}

template <class T>
long drive(Task<T> task) {
  task.start();
  while (!task.has_ended()) {
    sent = 1;
    waiter.resume();
  }
  return task.await_resume();
}

// C++20 has no checked handle, so both kinds of resume are the same here.
const Peer peer(peer_name, {{"fib", [](long n) { return drive(fib(static_cast<int>(n))); }},
                            {"chain", [](long n) { return drive(chains(n)); }},
                            {"resume_raw", [](long n) { return drive(resumes(n)); }},
                            {"resume_checked", [](long n) { return drive(resumes(n)); }},
                            {"string", [](long n) { return drive(strings(n)); }},
                            {"move_only", [](long n) { return drive(resources(n)); }},
                            {"raii", [](long n) { return drive(guarded_chains(n)); }},
                            {"virtual", [](long n) { return drive(virtual_calls(n)); }},
                            {"cross_file", [](long n) { return drive(far_calls(n)); }},
                            {"try", [](long n) { return drive(tried_calls(n)); }},
                            {"throw_1", [](long n) { return drive(throws(n, 1)); }},
                            {"throw_16", [](long n) { return drive(throws(n, 16)); }},
                            {"recursion", [](long n) { return drive(descend(n)); }},
                            {"sawtooth", [](long n) { return drive(sawtooth(n)); }}});

}  // namespace
}  // namespace bench::BENCH_FRAMES
