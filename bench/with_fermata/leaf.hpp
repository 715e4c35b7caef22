// The call that may suspend, and the plain code that resumes it.
#pragma once

#include <fermata/continuation.hpp>

#include <optional>

#include "../peer.hpp"

namespace bench::with_fermata {

inline std::optional<fermata::RawContinuation<int>> raw_waiter;

[[suspend]] inline int wait_raw() {
  return fermata::suspend_coroutine_unintercepted_or_return<int>(
      [](fermata::RawContinuation<int> waiter) -> fermata::Step<int> {
        raw_waiter = waiter;
        return fermata::suspended;
      });
}

[[suspend]] inline int leaf(int n) {
  if (!must_wait()) return n;
  return wait_raw();
}

template <class Body, class Resume>
long drive(Body body, Resume resume) {
  std::optional<long> checksum;
  fermata::start_coroutine(body, [&](fermata::Result<long> result) { checksum = result.value(); });
  while (!checksum) resume();
  return *checksum;
}

template <class Body>
long drive(Body body) {
  return drive(body, [] { raw_waiter->resume(1); });
}

// Defined in elsewhere.cpp. Each gives one more than the leaf.
[[suspend]] int far_call(int n);

struct Source {
  [[suspend]] virtual int read(int n) = 0;

 protected:
  ~Source() = default;
};
Source& far_source();

}  // namespace bench::with_fermata
