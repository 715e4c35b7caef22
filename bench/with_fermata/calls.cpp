// Suspend functions that call each other. with_cxx20/calls.cpp is the same program.
#include <string>
#include <utility>

#include "leaf.hpp"

namespace bench::with_fermata {
namespace {

[[suspend]] int fib(int n) {
  if (n < 2) return leaf(n);
  const int left = fib(n - 1);
  return left + fib(n - 2);
}

template <int Depth>
[[suspend]] int chain(int n) {
  if constexpr (Depth == 1) {
    return leaf(n) + 1;
  } else {
    return chain<Depth - 1>(n) + 1;
  }
}

[[suspend]] long chains(long rounds) {
  long sum = 0;
  while (rounds-- > 0) sum += chain<chain_depth>(1);
  return sum;
}

[[suspend]] long raw_resumes(long rounds) {
  long sum = 0;
  while (rounds-- > 0) sum += wait_raw();
  return sum;
}

fermata::Continuation<int> checked_waiter;

[[suspend]] long checked_resumes(long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    sum += fermata::suspend_coroutine<int>(
        [](fermata::Continuation<int> waiter) { checked_waiter = std::move(waiter); });
  }
  return sum;
}

[[suspend]] std::string read_label(int n) { return label(leaf(n)); }

[[suspend]] std::string read_sentence(int n) {
  std::string text = read_label(n);
  text += '.';
  return text;
}

[[suspend]] long strings(long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    const std::string sentence = read_sentence(1);
    sum += static_cast<long>(sentence.size());
  }
  return sum;
}

[[suspend]] Resource open_resource(int n) { return Resource(leaf(n)); }

[[suspend]] long resources(long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    const Resource resource = open_resource(1);
    sum += resource.descriptor;
  }
  return sum;
}

template <int Depth>
[[suspend]] int guarded_chain(long& count) {
  const Guard guard(count);
  if constexpr (Depth == 1) {
    return leaf(1);
  } else {
    return guarded_chain<Depth - 1>(count);
  }
}

[[suspend]] long guarded_chains(long rounds) {
  long count = 0;
  long sum = 0;
  while (rounds-- > 0) sum += guarded_chain<chain_depth>(count);
  return sum + count;
}

[[suspend]] long virtual_calls(long rounds) {
  Source& source = far_source();
  long sum = 0;
  while (rounds-- > 0) sum += source.read(1);
  return sum;
}

[[suspend]] long far_calls(long rounds) {
  long sum = 0;
  while (rounds-- > 0) sum += far_call(1);
  return sum;
}

[[suspend]] long tried_calls(long rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    try {
      sum += far_call(1);
    } catch (const Failure& failure) {
      sum -= failure.number;
    }
  }
  return sum;
}

[[suspend]] void throw_from(int depth, long& count) {
  const Guard guard(count);
  if (depth == 1) throw Failure{leaf(1)};
  throw_from(depth - 1, count);
}

[[suspend]] long throws(long rounds, int depth) {
  long count = 0;
  while (rounds-- > 0) {
    try {
      throw_from(depth, count);
    } catch (const Failure& failure) {
      count += failure.number;
    }
  }
  return count;
}

[[suspend]] long descend(long depth) {
  if (depth == 1) return leaf(1);
  long sum = descend(depth - 1);
  consume(sum, 1);
  return sum;
}

[[suspend]] long sawtooth(long deepest) {
  long sum = 0;
  for (long depth = 1; depth <= deepest; ++depth) sum += descend(depth);
  return sum;
}

const Peer peer("Fermata",
                {{"fib",
                  [](long n) { return drive([n]() -> long { return fib(static_cast<int>(n)); }); }},
                 {"chain", [](long n) { return drive([n] { return chains(n); }); }},
                 {"resume_raw", [](long n) { return drive([n] { return raw_resumes(n); }); }},
                 {"resume_checked",
                  [](long n) {
                    return drive([n] { return checked_resumes(n); },
                                 [] { checked_waiter.resume(1); });
                  }},
                 {"string", [](long n) { return drive([n] { return strings(n); }); }},
                 {"move_only", [](long n) { return drive([n] { return resources(n); }); }},
                 {"raii", [](long n) { return drive([n] { return guarded_chains(n); }); }},
                 {"virtual", [](long n) { return drive([n] { return virtual_calls(n); }); }},
                 {"cross_file", [](long n) { return drive([n] { return far_calls(n); }); }},
                 {"try", [](long n) { return drive([n] { return tried_calls(n); }); }},
                 {"throw_1", [](long n) { return drive([n] { return throws(n, 1); }); }},
                 {"throw_16", [](long n) { return drive([n] { return throws(n, 16); }); }},
                 {"recursion", [](long n) { return drive([n] { return descend(n); }); }},
                 {"sawtooth", [](long n) { return drive([n] { return sawtooth(n); }); }}});

}  // namespace
}  // namespace bench::with_fermata
