// Waiting for POSIX signals.
#pragma once

#include <fermata/io/operation.hpp>
#include <fermata/io/signal_registry.hpp>

#include <vector>

namespace fermata {

namespace detail {

class SignalState final : public Descriptor {
 public:
  static constexpr const char* action = "wait for";

  static DescriptorHandle<SignalState> create(const std::vector<int>& numbers) {
    if (numbers.empty()) {
      throw std::system_error(to_error_code(EINVAL), "wait for an empty set of signals");
    }
    std::bitset<NSIG> number_set;
    for (const int number : numbers) {
      if (number <= 0 || number >= NSIG) SignalRegistry::throw_error(EINVAL, number);
      number_set[number] = true;
    }
    int ends[2];
    if (::pipe2(ends, SignalRegistry::pipe_flags) != 0) {
      SignalRegistry::throw_error(errno, numbers.front());
    }
    UniqueDescriptor read_end(ends[0]);
    UniqueDescriptor write_end(ends[1]);
    DescriptorHandle handle(new SignalState(std::move(read_end), std::move(write_end), number_set));
    SignalRegistry::get().add(handle.get_state().subscriber_);
    return handle;
  }

  [[nodiscard]] std::string describe() const override {
    std::string text = "signal";
    for (int number = 1; number < NSIG; ++number) {
      if (subscriber_.numbers[number]) text += " " + std::to_string(number);
    }
    return text;
  }

  // 0 if no signal is pending.
  int take_signal() {
    unsigned char number = 0;
    try_transfer(*this, action, [&] { return ::read(get_number(), &number, 1); });
    subscriber_.is_pending[number] = false;
    return number;
  }

  void unsubscribe() noexcept { SignalRegistry::get().remove(subscriber_); }

 private:
  SignalState(UniqueDescriptor read_end, UniqueDescriptor write_end,
              const std::bitset<NSIG>& numbers) noexcept
      : Descriptor(std::move(read_end)) {
    subscriber_.numbers = numbers;
    subscriber_.read_end = get_number();
    subscriber_.write_end = std::move(write_end);
  }

  void prepare_close() noexcept override { unsubscribe(); }

  SignalSubscriber subscriber_;
};

struct TakeSignal : Operation<SignalState, read_direction, int> {
  static constexpr const char* action = SignalState::action;

  Attempt attempt(SignalState& state) {
    number = state.take_signal();
    return number != 0 ? Attempt::completed : Attempt::would_block;
  }

  [[nodiscard]] int get_result() const noexcept { return number; }

  int number = 0;
};

}  // namespace detail

namespace io {

// Catches the signals from its construction to its destruction, so none is missed between waits.
// Every set that has a signal receives it. Repeats of a pending signal count as one.
class SignalSet {
 public:
  explicit SignalSet(const std::vector<int>& numbers)
      : handle_(detail::SignalState::create(numbers)) {}
  SignalSet(std::initializer_list<int> numbers) : SignalSet(std::vector<int>(numbers)) {}

  // Returns the number of the oldest pending signal. A cancelled call consumes none.
  FERMATA_SUSPEND int wait() {
    return detail::perform_operation(handle_.get_state(), detail::TakeSignal());
  }

 private:
  detail::DescriptorHandle<detail::SignalState> handle_;
};

// Catches the signals only during the call, and then restores their dispositions.
FERMATA_SUSPEND inline int wait_for_signal(const std::vector<int>& numbers) {
  fermata::ensure_active();
  const detail::DescriptorHandle<detail::SignalState> handle = detail::SignalState::create(numbers);
  try {
    return detail::perform_operation(handle.get_state(), detail::TakeSignal());
  } catch (const Cancelled&) {
    // A signal that has been caught would otherwise be lost.
    handle.get_state().unsubscribe();
    if (const int number = handle.get_state().take_signal()) return number;
    throw;
  }
}

}  // namespace io

}  // namespace fermata
