// A queue of fixed size between interrupts and the coroutines of a ManualLoop.
#pragma once

#include <fermata/base/declaration.hpp>
#include <fermata/base/poller.hpp>

#include <optional>

namespace fermata {

namespace detail {

// A sender reserves a slot, fills it, and leaves. It may be interrupted by other senders at any
// point, and never waits for them: the last one to leave shows all their elements. One word holds:
//
//   first    the slot of the oldest element
//   shown    how many elements the receiver may take
//   used     those, and the reserved slots
//   senders  how many have reserved a slot and not left
template <class T, std::size_t Capacity>
class SharedRing {
 public:
  constexpr SharedRing() noexcept : none_() {}

  [[nodiscard]] bool is_empty() const noexcept { return field(state_.load(), shown) == 0; }
  [[nodiscard]] bool is_full() const noexcept { return field(state_.load(), used) == Capacity; }

  template <class From>
  bool push(From&& element) noexcept {
    const State before = state_.update(
        [](State state) { return field(state, used) < Capacity ? state + used + senders : state; });
    if (field(before, used) == Capacity) return false;
    ::new (slot(wrapped(field(before, first) + field(before, used))))
        T(std::forward<From>(element));
    state_.update([](State state) {
      state -= senders;
      return state < senders ? state + ((field(state, used) - field(state, shown)) * shown) : state;
    });
    return true;
  }

  // The ring must not be empty.
  T pop() noexcept {
    const State index = field(state_.load(), first);
    T& oldest = *std::launder(static_cast<T*>(slot(index)));
    T element(std::move(oldest));
    oldest.~T();  // NOLINT(bugprone-use-after-move)
    state_.fetch_add(wrapped(index + 1) - index - shown - used);
    return element;
  }

 private:
  using State = std::conditional_t<(Capacity < 256), std::uint32_t, std::uint64_t>;
  static constexpr State first = 1;
  static constexpr State shown = first << (2 * sizeof(State));
  static constexpr State used = shown * shown;
  static constexpr State senders = used * shown;

  static State field(State state, State unit) noexcept { return state / unit % shown; }
  static State wrapped(State index) noexcept { return index < Capacity ? index : index - Capacity; }
  void* slot(State index) noexcept { return bytes_ + (index * sizeof(T)); }

  Atomic<State> state_{0};
  union {
    char none_;
    alignas(T) unsigned char bytes_[Capacity * sizeof(T)];
  };
};

template <class T, std::size_t Capacity>
struct OwningRing : SharedRing<T, Capacity> {
  ~OwningRing() {
    while (!this->is_empty()) this->pop();
  }
};

}  // namespace detail

// First in, first out. Any interrupts and threads may send at once. The receiving side is either
// the coroutines of one loop, or one interrupt or thread.
template <class T, std::size_t Capacity>
class LoopQueue {
 public:
  static_assert(Capacity > 0 && Capacity < 65536, "a LoopQueue holds 1 to 65,535 elements");
  static_assert(std::is_nothrow_move_constructible_v<T> || !FERMATA_HAS_EXCEPTIONS,
                "the elements of a LoopQueue must move without throwing");

  constexpr LoopQueue() noexcept = default;

  // False if the queue is full. The element is then left alone.
  [[nodiscard]] bool try_send(T&& element) noexcept { return ring_.push(std::move(element)); }
  [[nodiscard]] bool try_send(const T& element) { return try_send(T(element)); }

  std::optional<T> try_receive() noexcept {
    if (ring_.is_empty()) return std::nullopt;
    return ring_.pop();
  }

  // Waits while the queue is full.
  FERMATA_SUSPEND_TEMPLATE void send(T&& /*element*/) { abi::never<void>(); }
  abi::Step<void> send_fermata(abi::Call call, T&& element) {
    return detail::Poller::wait_for<void>(call, [this, &element](const detail::Coroutine* taker) {
      return taker != nullptr ? try_send(std::move(element)) : !ring_.is_full();
    });
  }
  FERMATA_SUSPEND_TEMPLATE void send(const T& /*element*/) { abi::never<void>(); }
  abi::Step<void> send_fermata(abi::Call call, const T& element) {
    static_assert(std::is_nothrow_copy_constructible_v<T> || !FERMATA_HAS_EXCEPTIONS,
                  "a copy of this element may throw; make the copy first, and send that");
    return detail::Poller::wait_for<void>(call, [this, &element](const detail::Coroutine* taker) {
      return taker != nullptr ? ring_.push(element) : !ring_.is_full();
    });
  }

  // Waits while the queue is empty.
  FERMATA_SUSPEND_TEMPLATE T receive() { return abi::never<T>(); }
  abi::Step<T> receive_fermata(abi::Call call) {
    return detail::Poller::wait_for<T>(call, [this](detail::Coroutine* taker) {
      if (ring_.is_empty()) return false;
      if (taker != nullptr) taker->set_value<T>([this] { return ring_.pop(); });
      return true;
    });
  }

 private:
  std::conditional_t<std::is_trivially_destructible_v<T>, detail::SharedRing<T, Capacity>,
                     detail::OwningRing<T, Capacity>>
      ring_;
};

}  // namespace fermata
