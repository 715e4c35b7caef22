// Waiting for one emission of a signal, or collecting all of them. Include <fermata/qt.hpp>.
//
// Connections are direct: the emitting thread copies the arguments and dispatches the coroutine.
// Qt destroys a slot together with its connection, which is how a destroyed sender is detected.
#pragma once

#include <fermata/flow/builders.hpp>
#include <fermata/qt/synchronization.hpp>
#include <fermata/structured/cancellable_continuation.hpp>
#include <fermata/structured/cancellation.hpp>

#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>

namespace fermata {

// Thrown by await_signal if the signal can no longer arrive.
class SenderDestroyed : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

namespace detail {

// Q_OBJECT declares the tag as a private member, but the tag's injected class name is public.
template <class T, class = void>
inline constexpr bool is_private_signal_tag = false;
template <class T>
inline constexpr bool
    is_private_signal_tag<T, std::enable_if_t<std::is_same_v<T, struct T::QPrivateSignal>>> = true;

template <class Arguments>
struct SignalValue {
  using Type = Arguments;
};
template <>
struct SignalValue<std::tuple<>> {
  using Type = void;
};
template <class T>
struct SignalValue<std::tuple<T>> {
  using Type = T;
};

template <class Signal>
struct SignalTraits {
  static_assert(sizeof(Signal) == 0, "expected a pointer to a signal, such as &QTimer::timeout");
};

template <class Return, class Class, class... Parameters>
struct SignalTraits<Return (Class::*)(Parameters...)> {
  static_assert((std::is_copy_constructible_v<std::decay_t<Parameters>> && ...),
                "the arguments of the signal must be copyable");

  using Sender = Class;
  using Arguments = decltype(std::tuple_cat(
      std::declval<std::conditional_t<is_private_signal_tag<Parameters>, std::tuple<>,
                                      std::tuple<std::decay_t<Parameters>>>>()...));
  using Value = typename SignalValue<Arguments>::Type;
};

template <class Return, class Class, class... Parameters>
struct SignalTraits<Return (Class::*)(Parameters...) const>
    : SignalTraits<Return (Class::*)(Parameters...)> {};

template <class Signal>
using SenderOf = const typename SignalTraits<Signal>::Sender;
template <class Signal>
using ValueOf = typename SignalTraits<Signal>::Value;

// Calls `listener->deliver(value)` or `listener->fail()`. No exception may pass through Qt.
template <class Listener, class Arguments>
struct SignalSlot;
template <class Listener, class... Arguments>
struct SignalSlot<Listener, std::tuple<Arguments...>> {
  void operator()(const Arguments&... arguments) const {
    synchronization.synchronize();
    try {
      listener->deliver(OrUnit<typename SignalValue<std::tuple<Arguments...>>::Type>(arguments...));
    } catch (...) {
      listener->fail(std::current_exception());
    }
    synchronization.synchronize();
  }

  std::shared_ptr<Listener> listener;
  SynchronizationPoint synchronization;  // last, so that it is destroyed first
};

template <class Signal, class Listener>
QMetaObject::Connection connect_listener(SenderOf<Signal>* sender, Signal signal,
                                         const std::shared_ptr<Listener>& listener, int flags = 0) {
  using Slot = SignalSlot<Listener, typename SignalTraits<Signal>::Arguments>;
  QMetaObject::Connection connection =
      QObject::connect(sender, signal, sender, Slot{listener, {}},
                       static_cast<Qt::ConnectionType>(Qt::DirectConnection | flags));
  if (connection) return connection;
  throw std::invalid_argument(std::string("`signal` is not a signal of ") +
                              SenderOf<Signal>::staticMetaObject.className());
}

template <class T>
class SignalWaiter {
 public:
  SignalWaiter(CancellableContinuation<T> continuation, const char* class_name) noexcept
      : continuation_(std::move(continuation)), class_name_(class_name) {}
  SignalWaiter(const SignalWaiter&) = delete;
  SignalWaiter& operator=(const SignalWaiter&) = delete;

  ~SignalWaiter() {
    if (!continuation_.is_active()) return;
    // The temporary shares its text with the exception, so it must be gone before the resume.
    std::exception_ptr failure = std::make_exception_ptr(
        SenderDestroyed(std::string("await_signal: the ") + class_name_ +
                        " was destroyed or disconnected before it emitted the signal"));
    fail(std::move(failure));
  }

  void deliver([[maybe_unused]] OrUnit<T>&& value) const {
    if constexpr (std::is_void_v<T>) {
      continuation_.try_resume();
    } else {
      continuation_.try_resume(std::move(value));
    }
  }

  void fail(std::exception_ptr failure) const noexcept {
    continuation_.try_resume_with_exception(std::move(failure));
  }

 private:
  const CancellableContinuation<T> continuation_;
  const char* const class_name_;
};

template <class T>
class SignalForwarder {
 public:
  explicit SignalForwarder(const Channel<T>& channel) : channel_(channel) {}
  SignalForwarder(const SignalForwarder&) = delete;
  SignalForwarder& operator=(const SignalForwarder&) = delete;
  ~SignalForwarder() { channel_.close(); }

  void deliver(T&& value) const { channel_.try_send(std::move(value)); }
  void fail(const std::exception_ptr& failure) const noexcept { channel_.close(failure); }

 private:
  const Channel<T> channel_;
};

struct ConnectionGuard {
  ~ConnectionGuard() { QObject::disconnect(connection); }

  QMetaObject::Connection connection;
};

}  // namespace detail

// Connects to `signal`, calls the plain `trigger()`, and waits for the first emission. Returns
// nothing, a copy of the argument, or a tuple of copies. Throws SenderDestroyed. Cancellable.
template <class Signal, class Trigger>
FERMATA_SUSPEND detail::ValueOf<Signal> await_signal(detail::SenderOf<Signal>* sender,
                                                     Signal signal, Trigger&& trigger) {
  using T = detail::ValueOf<Signal>;
  detail::ConnectionGuard guard;
  const auto connect_and_trigger = [&](CancellableContinuation<T> continuation) {
    const char* const class_name = detail::SenderOf<Signal>::staticMetaObject.className();
    if (sender == nullptr) {
      throw SenderDestroyed(std::string("await_signal: the pointer to the ") + class_name +
                            " is null");
    }
    const auto waiter =
        std::make_shared<detail::SignalWaiter<T>>(std::move(continuation), class_name);
    guard.connection = detail::connect_listener(sender, signal, waiter, Qt::SingleShotConnection);
    trigger();
  };
  try {
    return fermata::suspend_cancellable_coroutine<T>(connect_and_trigger);
  } catch (const SenderDestroyed&) {
    // A parent destroys its children in order, so the sender may just precede the job's owner.
    fermata::ensure_active();
    throw;
  }
}

template <class Signal>
FERMATA_SUSPEND detail::ValueOf<Signal> await_signal(detail::SenderOf<Signal>* sender,
                                                     Signal signal) {
  return fermata::await_signal(sender, signal, [] {});
}

// A flow of what await_signal returns, with a Unit for no argument. Each collection has its own
// connection and buffers every emission. It ends after the last one if the sender is destroyed.
template <class Signal>
auto signal_flow(detail::SenderOf<Signal>* sender, Signal signal) {
  using T = detail::OrUnit<detail::ValueOf<Signal>>;
  return fermata::callback_flow<T>(
      [source = QPointer<detail::SenderOf<Signal>>(sender), signal](const Channel<T>& channel) {
        const auto forwarder = std::make_shared<detail::SignalForwarder<T>>(channel);
        QMetaObject::Connection connection;
        if (source) connection = detail::connect_listener(source.data(), signal, forwarder);
        return [connection] { QObject::disconnect(connection); };
      });
}

}  // namespace fermata
