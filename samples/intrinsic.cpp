// The intrinsic under every suspension: its block returns either a value or `suspended`.
#include <fermata/continuation.hpp>

#include <iostream>
#include <optional>

// Holds one number, or one receiver that waits for it.
class Mailbox {
 public:
  [[suspend]] int receive() {
    return fermata::suspend_coroutine_unintercepted_or_return<int>(
        [this](fermata::RawContinuation<int> receiver) -> fermata::Step<int> {
          if (number_) {
            std::cout << "  a number is there: returning it at once\n";
            return take(number_);
          }
          std::cout << "  nothing is there: returning suspended\n";
          receiver_ = receiver;
          return fermata::suspended;
        });
  }

  void send(int number) {
    if (receiver_) {
      take(receiver_).resume(number);
    } else {
      number_ = number;
    }
  }

 private:
  template <class T>
  static T take(std::optional<T>& place) {
    const T taken = place.value();
    place.reset();
    return taken;
  }

  std::optional<int> number_;
  std::optional<fermata::RawContinuation<int>> receiver_;
};

int main() {
  Mailbox mailbox;
  std::cout << "sending 1\n";
  mailbox.send(1);

  fermata::start_coroutine(
      [&] {
        for (int round = 0; round < 2; ++round) {
          const int number = mailbox.receive();
          std::cout << "  received " << number << '\n';
        }
      },
      [](fermata::Result<void> result) { result.value(); });

  std::cout << "sending 2\n";
  mailbox.send(2);
  std::cout << "the receiver ran inside send\n";
}
