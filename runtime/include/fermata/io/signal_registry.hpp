// The process's signal handler, which passes each signal to the pipes of its subscribers.
//
// Asio's signal_set is bound to one io_context, and resets a disposition to SIG_DFL instead of
// restoring it.
#pragma once

#include <fermata/io/error.hpp>
#include <fermata/platform/fork_handler.hpp>

#include <fcntl.h>

#include <atomic>
#include <bitset>
#include <csignal>
#include <mutex>
#include <thread>

namespace fermata::detail {

// The pipe holds each pending signal's number once, so it cannot fill up.
struct SignalSubscriber {
  std::bitset<NSIG> numbers;
  int read_end = -1;
  UniqueDescriptor write_end;
  std::atomic<bool> is_pending[NSIG] = {};
  std::atomic<SignalSubscriber*> next{nullptr};
};

class SignalRegistry final : ForkHandler {
 public:
  static constexpr int pipe_flags = O_NONBLOCK | O_CLOEXEC;

  ~SignalRegistry() { unregister_for_fork(); }

  static SignalRegistry& get() {
    return shared.get_or_create(+[] { return new SignalRegistry(); });
  }

  [[noreturn]] static void throw_error(int error, int number) {
    throw std::system_error(to_error_code(error), "wait for signal " + std::to_string(number));
  }

  // If it throws, the caller must still call `remove`.
  void add(SignalSubscriber& subscriber) {
    const std::lock_guard lock(mutex_);
    subscriber.next = first_.load();
    first_ = &subscriber;
    for (int number = 1; number < NSIG; ++number) {
      if (!subscriber.numbers[number] || installed_[number]) continue;
      struct sigaction action{};
      action.sa_handler = handler_;
      action.sa_flags = SA_RESTART | SA_ONSTACK;
      sigemptyset(&action.sa_mask);
      if (::sigaction(number, &action, &previous_actions_[number]) != 0) throw_error(errno, number);
      installed_[number] = true;
    }
  }

  // Restores the dispositions that no other subscriber needs. It may be called twice.
  void remove(SignalSubscriber& subscriber) noexcept {
    const std::lock_guard lock(mutex_);
    std::bitset<NSIG> unused = installed_;
    std::atomic<SignalSubscriber*>* link = nullptr;
    for (auto* each = &first_; each->load() != nullptr; each = &each->load()->next) {
      if (each->load() == &subscriber) {
        link = each;
      } else {
        unused &= ~each->load()->numbers;
      }
    }
    if (link == nullptr) return;
    for (int number = 1; number < NSIG; ++number) {
      if (unused[number]) ::sigaction(number, &previous_actions_[number], nullptr);
    }
    installed_ &= ~unused;
    *link = subscriber.next.load();
    while (running_handler_count_ != 0) std::this_thread::yield();
  }

 private:
  SignalRegistry() { register_for_fork(); }

  static void handle_signal(int number) noexcept {
    const int saved_errno = errno;
    SignalRegistry& registry = *shared.peek();
    ++registry.running_handler_count_;
    for (SignalSubscriber* each = registry.first_; each != nullptr; each = each->next) {
      if (!each->numbers[number] || each->is_pending[number].exchange(true)) continue;
      const auto byte = static_cast<unsigned char>(number);
      if (::write(each->write_end.get(), &byte, 1) != 1) each->is_pending[number] = false;
    }
    --registry.running_handler_count_;
    errno = saved_errno;
  }

  // Signals are blocked across a fork, or one for the child could go to the parent's pipes.
  void prepare_fork() noexcept override {
    mutex_.lock();
    sigset_t all_signals;
    sigfillset(&all_signals);
    ::pthread_sigmask(SIG_BLOCK, &all_signals, &mask_before_fork_);
  }

  void resume_in_parent() noexcept override {
    ::pthread_sigmask(SIG_SETMASK, &mask_before_fork_, nullptr);
    mutex_.unlock();
  }

  void reset_in_child() noexcept override {
    running_handler_count_ = 0;
    for (SignalSubscriber* each = first_; each != nullptr; each = each->next) {
      int ends[2];
      const bool has_pipe = ::pipe2(ends, pipe_flags) == 0;
      each->write_end = UniqueDescriptor(has_pipe ? ends[1] : -1);
      if (has_pipe) ::dup3(UniqueDescriptor(ends[0]).get(), each->read_end, O_CLOEXEC);
      for (std::atomic<bool>& is_pending : each->is_pending) is_pending = false;
    }
    resume_in_parent();
  }

  static constexpr abi::SharedSingleton<SignalRegistry, abi::ProcessSlot::signal_registry> shared{};

  // That of the module that created the registry, which is never unloaded.
  void (*const handler_)(int) = handle_signal;

  // `remove` relies on the sequential consistency of these two.
  std::atomic<SignalSubscriber*> first_{nullptr};
  std::atomic<int> running_handler_count_{0};

  std::mutex mutex_;  // guards what follows, and changes of the list
  std::bitset<NSIG> installed_;
  struct sigaction previous_actions_[NSIG] = {};
  sigset_t mask_before_fork_{};
};

}  // namespace fermata::detail
