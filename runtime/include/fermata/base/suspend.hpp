// The suspend functions that all others are made from.
#pragma once

#include <fermata/base/block.hpp>
#include <fermata/base/declaration.hpp>

namespace fermata {

// Calls `block(Continuation<T>)`, and gives what that is resumed with. Does not suspend if the
// block has resumed it. If the block throws, so does this call, resumed or not.
template <class T, class Block, detail::IfTrivialBlock<Block, Continuation<T>> = 0>
FERMATA_SUSPEND_TEMPLATE T suspend_coroutine(Block /*block*/) {
  return abi::never<T>();
}
template <class T, class Block, detail::IfTrivialBlock<Block, Continuation<T>> = 0>
FERMATA_INLINE inline abi::Step<T> suspend_coroutine_fermata(abi::Call call, Block block) {
  return detail::run_checked_block<T>(call, detail::keep_block(call, block));
}

template <class T, class Block, detail::IfOtherBlock<Block, Continuation<T>> = 0>
FERMATA_SUSPEND_TEMPLATE T suspend_coroutine(Block&& /*block*/) {
  return abi::never<T>();
}
template <class T, class Block, detail::IfOtherBlock<Block, Continuation<T>> = 0>
FERMATA_INLINE inline abi::Step<T> suspend_coroutine_fermata(abi::Call call, Block&& block) {
  return detail::run_checked_block<T>(call, std::forward<Block>(block));
}

// Calls `block(RawContinuation<T>)`, which returns a Step<T>: the value of this call, or
// `suspended`. A value that the block returns after a resume has arrived is dropped.
template <class T, class Block, detail::IfTrivialBlock<Block, RawContinuation<T>> = 0>
FERMATA_SUSPEND_TEMPLATE T suspend_coroutine_unintercepted_or_return(Block /*block*/) {
  return abi::never<T>();
}
template <class T, class Block, detail::IfTrivialBlock<Block, RawContinuation<T>> = 0>
FERMATA_INLINE inline abi::Step<T> suspend_coroutine_unintercepted_or_return_fermata(abi::Call call,
                                                                                     Block block) {
  return detail::run_raw_block<T>(call, detail::keep_block(call, block));
}

template <class T, class Block, detail::IfOtherBlock<Block, RawContinuation<T>> = 0>
FERMATA_SUSPEND_TEMPLATE T suspend_coroutine_unintercepted_or_return(Block&& /*block*/) {
  return abi::never<T>();
}
template <class T, class Block, detail::IfOtherBlock<Block, RawContinuation<T>> = 0>
FERMATA_INLINE inline abi::Step<T> suspend_coroutine_unintercepted_or_return_fermata(
    abi::Call call, Block&& block) {
  return detail::run_raw_block<T>(call, std::forward<Block>(block));
}

// The context of the calling coroutine. Never suspends.
FERMATA_SUSPEND_DECLARATION Context current_context();

inline abi::Step<Context> current_context_fermata(abi::Call call) {
  return abi::complete(call, [&] { return detail::Coroutine::of(call).context(); });
}

}  // namespace fermata
