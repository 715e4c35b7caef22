// Runs the block of a suspending call, and settles what that call gives.
#pragma once

#include <fermata/abi/slot.hpp>
#include <fermata/base/continuation.hpp>
#include <fermata/base/step.hpp>

namespace fermata::detail {

// Takes a call back from its continuations, which become stale. False if a resume came first.
FERMATA_INLINE inline bool withdraw(Handshake& handshake) noexcept {
  if (handshake.is_untouched()) return true;
  if (!handshake.claim_current()) return false;
  handshake.reset();
  return true;
}

// A block's exception always ends the call, so the result of a resume that came first is dropped.
template <class T>
FERMATA_COLD void withdraw_after_throw(abi::Call call) noexcept {
  Coroutine& coroutine = Coroutine::of(call);
  if (withdraw(coroutine.handshake())) return;
  while (!coroutine.handshake().is_resumed()) {
    // Another thread is moving its value into the caller's slot, which is about to be unwound.
  }
  coroutine.handshake().reset();
  if constexpr (!abi::in_register<T>) {
    using Object = abi::Stored<T>;
    if (!coroutine.has_error()) static_cast<Object*>(call.result_address())->~Object();
  }
#if FERMATA_HAS_EXCEPTIONS
  coroutine.error = nullptr;
#endif
}

template <class T>
class BlockGuard {
 public:
  FERMATA_INLINE explicit BlockGuard(abi::Call call) noexcept : call_(call) {}
  BlockGuard(const BlockGuard&) = delete;
  BlockGuard& operator=(const BlockGuard&) = delete;
  FERMATA_INLINE ~BlockGuard() {
    if (!returned_) withdraw_after_throw<T>(call_);
  }

  FERMATA_INLINE void block_returned() noexcept { returned_ = true; }

 private:
  abi::Call call_;
  bool returned_ = false;
};

// Ends a call that was resumed before it had suspended.
template <class T>
abi::Step<T> take_early_result(Coroutine& coroutine) {
  coroutine.handshake().reset();
#if FERMATA_HAS_EXCEPTIONS
  if (coroutine.has_error()) abi::rethrow_exception(std::exchange(coroutine.error, nullptr));
#endif
  return {abi::load<abi::Carried<T>>(&coroutine.value), 0};
}

template <class T, class Block>
FERMATA_INLINE inline abi::Step<T> run_checked_block(abi::Call call, Block&& block) {
  Coroutine& coroutine = Coroutine::suspending_at(call);
  BlockGuard<T> guard(call);
  std::forward<Block>(block)(Continuation<T>(coroutine, coroutine.handshake().issue_first()));
  guard.block_returned();
  if (coroutine.handshake().is_resumed()) return take_early_result<T>(coroutine);
  return suspended_step<T>;
}

template <class T, class Block>
FERMATA_INLINE inline abi::Step<T> run_raw_block(abi::Call call, Block&& block) {
  Coroutine& coroutine = Coroutine::suspending_at(call);
  BlockGuard<T> guard(call);
  Step<T> step = std::forward<Block>(block)(RawContinuation<T>(coroutine));
  guard.block_returned();
  if (step.is_suspended() || !withdraw(coroutine.handshake())) return suspended_step<T>;
  return abi::complete(call, [&]() FERMATA_INLINE -> T { return std::move(step).value(); });
}

// A block must live until its call ends, since a callback may refer to its captures. A trivial one
// is passed by value and kept here, so that a function which only makes this call needs no frame.
// A mutable one is not trivial: the caller's object must see its changes.
template <class Block, class Handle, class Object = std::decay_t<Block>>
inline constexpr bool is_trivial_block =
    std::conjunction_v<std::is_trivially_copy_constructible<Object>,
                       std::is_trivially_destructible<Object>,
                       std::is_invocable<const Object, Handle>>;

template <class Block, class Handle>
using IfTrivialBlock = std::enable_if_t<is_trivial_block<Block, Handle>, int>;
template <class Block, class Handle>
using IfOtherBlock = std::enable_if_t<!is_trivial_block<Block, Handle>, int>;

// The stack beyond a leaf's position is unused until the leaf is resumed.
template <class T>
FERMATA_INLINE inline void* room_beyond(abi::Call call) {
  using Place = abi::Layout<T>;
  return Place::before((abi::make_room(call, Place::size) + Place::size).top);
}

template <class Block>
FERMATA_INLINE inline Block&& keep_block(abi::Call call, Block& block) {
  if constexpr (std::is_empty_v<Block>) {
    return std::move(block);
  } else {
    return std::move(*::new (room_beyond<Block>(call)) Block(std::as_const(block)));
  }
}

}  // namespace fermata::detail
