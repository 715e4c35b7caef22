// A queue between jobs.
#pragma once

#include <fermata/base/declaration.hpp>
#include <fermata/structured/channel_state.hpp>

namespace fermata {

namespace detail {

template <class T>
FERMATA_INLINE constexpr void require_copyable_element() noexcept {
  static_assert(std::is_copy_constructible_v<T>,
                "a channel copies an element that is an lvalue or const, but this type cannot be "
                "copied; pass std::move(element)");
}

// A handler's `const std::exception&` may refer to a derived object, which a copy would slice.
template <class Error>
std::exception_ptr to_exception_ptr(const Error& error) noexcept {
  if (std::exception_ptr handled = std::current_exception()) {
    try {
      std::rethrow_exception(handled);
    } catch (const Error& caught) {
      if (__builtin_addressof(caught) == __builtin_addressof(error)) return handled;
    } catch (...) {
      // `error` is another object.
    }
  }
  return std::make_exception_ptr(error);
}

}  // namespace detail

// A copyable handle, usable from any thread. Senders and receivers are each served in order of
// arrival. An element is received once, or stays with its sender, or is destroyed with the buffer.
template <class T>
class Channel {
  static_assert(std::is_object_v<T> && !std::is_const_v<T>,
                "the elements of a Channel are objects that can be moved");

 public:
  // With no capacity, each send waits for its receive. It may also be `unlimited` or `conflated`.
  Channel() : Channel(0) {}
  explicit Channel(std::size_t capacity) : state_(new detail::ChannelState<T>(capacity)) {}

  // There is no empty handle: a move is a copy.
  Channel(const Channel&) = default;
  Channel& operator=(const Channel&) = default;
  // NOLINTNEXTLINE(performance-move-constructor-init)
  Channel(Channel&& other) noexcept : state_(other.state_) {}

  // For the runtime.
  [[nodiscard]] detail::ChannelState<T>& state() const noexcept { return *state_; }

  // Waits for buffer space. Throws ChannelClosed. Cancellable; a call that throws has not moved
  // `element`.
  FERMATA_SUSPEND_MEMBER_TEMPLATE void send(T&& /*element*/) const { detail::require_lowering(); }
  FERMATA_SUSPEND_MEMBER_TEMPLATE void send(const T& /*element*/) const {
    detail::require_copyable_element<T>();
    detail::require_lowering();
  }

  FERMATA_INLINE abi::Step<void> send_fermata(abi::Call call, T&& element) const {
    return send_element(call, std::move(element));
  }
  FERMATA_INLINE abi::Step<void> send_fermata(abi::Call call, const T& element) const {
    return send_element(call, element);
  }

  // Waits for an element. Once the channel is closed and drained, gives none, or throws what it
  // was closed with. Cancellable.
  FERMATA_SUSPEND_MEMBER_TEMPLATE std::optional<T> receive() const {
    detail::require_lowering();
    return abi::never<std::optional<T>>();
  }

  [[nodiscard]] FERMATA_INLINE abi::Step<std::optional<T>> receive_fermata(abi::Call call) const {
    detail::active_coroutine(call);
    auto* const result = ::new (call.result_address()) std::optional<T>();
    detail::ChannelState<T>& channel = state();
    channel.lock.lock();
    if (!channel.try_receive_fast_path(*result)) return receive_or_wait(call, channel, *result);
    channel.lock.unlock();
    return {};
  }

  // False, with `element` left alone, if the channel is full or closed.
  bool try_send(T&& element) const { return send_without_waiting(std::move(element)); }
  bool try_send(const T& element) const {
    detail::require_copyable_element<T>();
    if constexpr (std::is_copy_constructible_v<T>) return send_without_waiting(element);
    return false;
  }

  // Empty if no element is ready.
  [[nodiscard]] std::optional<T> try_receive() const {
    std::optional<T> element;
    detail::DeferredWakeList wake_list;
    const detail::SpinLockGuard locked(state_->lock);
    state_->try_receive(element, wake_list);
    return element;
  }

  // Rejects further sends. What is buffered, or offered by a sender that waits, can still be
  // received. False if the channel was closed before.
  bool close(std::exception_ptr error = nullptr) const noexcept {
    return state_->close(std::move(error));
  }
  template <class Error, std::enable_if_t<std::is_base_of_v<std::exception, Error>, int> = 0>
  bool close(const Error& error) const noexcept {
    return close(detail::to_exception_ptr(error));
  }

  // For a receiver that wants no more: closes the channel, destroys what is buffered, and cancels
  // the job of `produce`. Sends and receives throw Cancelled, also if it was closed before.
  void cancel() const noexcept { state_->cancel(); }

  [[nodiscard]] bool is_closed() const noexcept {
    const detail::SpinLockGuard locked(state_->lock);
    return state_->is_closed();
  }

 private:
  using SendWait = detail::ChannelWait<detail::Sender<T>, &detail::ChannelBase::senders>;
  using ReceiveWait = detail::ChannelWait<detail::Receiver<T>, &detail::ChannelBase::receivers>;
  using Offered = detail::OfferedElement<T>;
  using Replaced = typename detail::ChannelState<T>::Replaced;

  template <class Element>
  FERMATA_INLINE abi::Step<void> send_element(abi::Call call, Element&& element) const {
    detail::active_coroutine(call);
    detail::ChannelState<T>& channel = state();
    channel.lock.lock();
    if (!channel.try_send_fast_path(static_cast<Element&&>(element))) {
      return send_or_wait(call, channel, static_cast<Element&&>(element));
    }
    channel.lock.unlock();
    return {};
  }

  // These two take over the channel's lock.
  FERMATA_NOINLINE static abi::Step<std::optional<T>> receive_or_wait(
      abi::Call call, detail::ChannelState<T>& channel, std::optional<T>& result) {
    detail::DeferredWakeList wake_list;
    const detail::SpinLockGuard locked(channel.lock, detail::AlreadyHeld());
    if (channel.try_receive_or_end(result, wake_list)) return {};
    ReceiveWait::begin(call, channel).destination = &result;
    return detail::suspended_step<std::optional<T>>;
  }

  template <class Element>
  FERMATA_NOINLINE static abi::Step<void> send_or_wait(abi::Call call,
                                                       detail::ChannelState<T>& channel,
                                                       Element&& element) {
    Replaced replaced;
    detail::DeferredWakeList wake_list;
    const detail::SpinLockGuard locked(channel.lock, detail::AlreadyHeld());
    const Offered offered = Offered::refer_to(static_cast<Element&&>(element));
    if (channel.try_send(offered, replaced, wake_list)) return {};
    SendWait::begin(call, channel).element = offered;
    return detail::suspended_step<void>;
  }

  template <class Element>
  bool send_without_waiting(Element&& element) const {
    Replaced replaced;
    detail::DeferredWakeList wake_list;
    const detail::SpinLockGuard locked(state_->lock);
    return !state_->is_closed() &&
           state_->try_send(Offered::refer_to(std::forward<Element>(element)), replaced, wake_list);
  }

  detail::Counted<detail::ChannelState<T>> state_;
};

}  // namespace fermata
