// wait_readable and wait_writable.
#pragma once

#include "support.hpp"

namespace test {

// Both ends are blocking.
struct Pipe {
  Pipe() { EXPECT_EQ(pipe(ends.data()), 0); }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : ends) close(end);
  }

  std::array<int, 2> ends{};
};

TEST(Readiness, LeavesTheDescriptorAndItsFlagsToTheCaller) {
  run([](Scope& scope) {
    const Pipe pipe;
    const int read_end = pipe.ends[0];
    const int flags = fcntl(read_end, F_GETFL);
    const auto wait = [read_end] { io::wait_readable(read_end); };
    EXPECT_TRUE(cancel_at_first_wait(scope, wait));
    const std::ptrdiff_t descriptor_count = count_entries("/proc/self/fd");
    const std::array waiters{start(scope, wait), start(scope, wait)};
    EXPECT_EQ(fcntl(read_end, F_GETFL), flags);
    EXPECT_EQ(write(pipe.ends[1], "x", 1), 1);
    for (const fermata::Job& waiter : waiters) waiter.join();
    EXPECT_FALSE(cancel_at_first_wait(scope, wait));  // it is level-triggered
    char byte = 0;
    EXPECT_EQ(read(read_end, &byte, 1), 1);
    EXPECT_TRUE(times_out(wait));
    EXPECT_EQ(fcntl(read_end, F_GETFL), flags);
    EXPECT_EQ(count_entries("/proc/self/fd"), descriptor_count);
  });
}

TEST(Readiness, WaitsForSpaceAndForAHangUp) {
  run([](Scope& scope) {
    Pipe pipe;
    std::string data(static_cast<std::size_t>(fcntl(pipe.ends[1], F_GETPIPE_SZ)), 'x');
    const auto size = static_cast<ssize_t>(data.size());
    EXPECT_EQ(write(pipe.ends[1], data.data(), data.size()), size);
    const fermata::Job writer = start(scope, [&] { io::wait_writable(pipe.ends[1]); });
    EXPECT_TRUE(writer.is_active());
    EXPECT_EQ(read(pipe.ends[0], data.data(), data.size()), size);
    writer.join();
    const fermata::Job reader = start(scope, [&] { io::wait_readable(pipe.ends[0]); });
    EXPECT_TRUE(reader.is_active());
    close(std::exchange(pipe.ends[1], -1));
    reader.join();
  });
}

TEST(Readiness, RejectsAnInvalidDescriptor) {
  run([](Scope& /*scope*/) {
    const auto invalid = std::errc::bad_file_descriptor;
    expect_failure(invalid, "wait_readable on descriptor -1", [] { io::wait_readable(-1); });
    expect_failure(invalid, "wait_writable on descriptor 9999", [] { io::wait_writable(9999); });
  });
}

}  // namespace test
