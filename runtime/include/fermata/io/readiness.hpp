// Waiting for a descriptor that the caller owns.
#pragma once

#include <fermata/io/operation.hpp>

#include <fcntl.h>
#include <poll.h>

namespace fermata {

namespace detail {

constexpr const char* get_wait_action(Direction direction) noexcept {
  return direction == read_direction ? "wait_readable on" : "wait_writable on";
}

inline std::string describe_descriptor(int number) {
  return "descriptor " + std::to_string(number);
}

[[noreturn]] inline void throw_wait_error(int error, int number, Direction direction) {
  throw std::system_error(to_error_code(error),
                          get_wait_action(direction) + (" " + describe_descriptor(number)));
}

// An error or a hang-up counts as ready, since the caller's next system call will report it.
inline bool is_descriptor_ready(int number, Direction direction) {
  pollfd request{number, static_cast<short>(direction == read_direction ? POLLIN : POLLOUT), 0};
  if (retry_on_interrupt([&] { return ::poll(&request, 1, 0); }) == -1) {
    throw_wait_error(errno, number, direction);
  }
  if ((request.revents & POLLNVAL) != 0) throw_wait_error(EBADF, number, direction);
  return request.revents != 0;
}

// A reactor takes each number once, and must see it removed before it is closed. With a duplicate,
// any number of jobs may wait for the original, and its owner may close it at any time.
class DuplicateDescriptor final : public Descriptor {
 public:
  static DescriptorHandle<Descriptor> create(int original, Direction direction) {
    UniqueDescriptor duplicate(::fcntl(original, F_DUPFD_CLOEXEC, 0));
    if (!duplicate) throw_wait_error(errno, original, direction);
    return DescriptorHandle<Descriptor>(new DuplicateDescriptor(std::move(duplicate), original));
  }

  [[nodiscard]] std::string describe() const override { return describe_descriptor(original_); }

 private:
  DuplicateDescriptor(UniqueDescriptor duplicate, int original) noexcept
      : Descriptor(std::move(duplicate)), original_(original) {}

  const int original_;
};

template <Direction WaitDirection>
struct WaitUntilReady : Operation<Descriptor, WaitDirection> {
  static constexpr const char* action = get_wait_action(WaitDirection);

  static Attempt attempt(const Descriptor& descriptor) {
    return is_descriptor_ready(descriptor.get_number(), WaitDirection) ? Attempt::completed
                                                                       : Attempt::would_block;
  }
};

template <Direction WaitDirection>
FERMATA_SUSPEND void wait_until_ready(int number) {
  detail::consume_io_budget();
  if (detail::is_descriptor_ready(number, WaitDirection)) return;
  const DescriptorHandle<Descriptor> duplicate = DuplicateDescriptor::create(number, WaitDirection);
  detail::perform_operation(duplicate.get_state(), WaitUntilReady<WaitDirection>());
}

}  // namespace detail

namespace io {

// These return once poll(2) would report `descriptor`, at once if it is ready. They neither close
// it nor change its flags.
FERMATA_SUSPEND inline void wait_readable(int descriptor) {
  detail::wait_until_ready<detail::read_direction>(descriptor);
}

FERMATA_SUSPEND inline void wait_writable(int descriptor) {
  detail::wait_until_ready<detail::write_direction>(descriptor);
}

}  // namespace io

}  // namespace fermata
