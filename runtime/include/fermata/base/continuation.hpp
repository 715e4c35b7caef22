// Handles to a suspended call. Neither allocates.
#pragma once

#include <fermata/base/resumable.hpp>

namespace fermata {

template <class T>
class CancellableContinuation;

// Resumes through the context's dispatcher, or inline if there is none. Any thread may resume, at
// any moment. Only the first resume counts; a later one throws AlreadyResumed. Dropping the last
// copy unresumed fails the call with BrokenContinuation. A resume is ignored if a StaticStack's
// cancel or a ManualLoop's timeout has dropped the call.
template <class T>
class Continuation : public detail::Resumable<T, Continuation<T>, detail::Route::dispatcher> {
  using Handshake = detail::Handshake;

 public:
  // An empty handle, like one that was moved from. Resuming it throws AlreadyResumed.
  Continuation() noexcept {}  // NOLINT(modernize-use-equals-default): the base's is private

  // For the runtime: the coroutine, if it has suspended and this handle may still resume it.
  [[nodiscard]] detail::Coroutine* parked_coroutine() const noexcept {
    const bool waits = coroutine_ != nullptr && coroutine_->handshake().is_current(generation_) &&
                       coroutine_->handshake().is_parked();
    return waits ? coroutine_ : nullptr;
  }

  // For the runtime: takes over a copy that the handshake has counted.
  Continuation(detail::Coroutine& coroutine, Handshake::Generation generation) noexcept
      : coroutine_(&coroutine), generation_(generation) {}

  Continuation(const Continuation& other) noexcept
      : Continuation::Resumable(), coroutine_(other.coroutine_), generation_(other.generation_) {
    if (coroutine_ != nullptr && !coroutine_->handshake().copy(generation_)) coroutine_->retain();
  }
  Continuation(Continuation&& other) noexcept
      : coroutine_(std::exchange(other.coroutine_, nullptr)), generation_(other.generation_) {}

  // The old handle is dropped last, since that may run a coroutine which uses this one.
  Continuation& operator=(Continuation other) noexcept {
    std::swap(coroutine_, other.coroutine_);
    std::swap(generation_, other.generation_);
    return *this;
  }

  FERMATA_INLINE ~Continuation() {
    if (coroutine_ != nullptr) drop(*coroutine_, generation_);
  }

  // Whether the handle is not empty. The call may have been resumed all the same.
  explicit operator bool() const noexcept { return coroutine_ != nullptr; }

  [[nodiscard]] Context context() const noexcept {
    return coroutine_ != nullptr ? coroutine_->context() : Context();
  }

 private:
  friend detail::Resumable<T, Continuation, detail::Route::dispatcher>;
  friend CancellableContinuation<T>;

  [[nodiscard]] FERMATA_INLINE detail::Coroutine* claim() const {
    detail::Coroutine* const coroutine = coroutine_;
    if (coroutine != nullptr && coroutine->handshake().claim(generation_)) return coroutine;
    if (coroutine == nullptr || !coroutine->handshake().may_be_withdrawn(generation_)) {
      detail::raise<AlreadyResumed>();
    }
    return nullptr;
  }

  static void drop(detail::Coroutine& coroutine, Handshake::Generation generation) noexcept {
    const Handshake::Drop outcome = coroutine.handshake().drop(generation);
    if (outcome == Handshake::Drop::stale) coroutine.release();
    if (outcome == Handshake::Drop::abandoned) coroutine.wake_abandoned();
  }

  detail::Coroutine* coroutine_ = nullptr;
  Handshake::Generation generation_ = Handshake::no_generation;
};

// Resumes inline, whatever the dispatcher. Any thread may resume, at any moment, but nothing is
// checked: resume exactly once, and use no copy after the call has ended.
template <class T>
class RawContinuation : public detail::Resumable<T, RawContinuation<T>, detail::Route::in_place> {
 public:
  // For the runtime.
  explicit RawContinuation(detail::Coroutine& coroutine) noexcept : coroutine_(&coroutine) {}

  // A checked handle to the same call. From here on, dropping every such handle fails the call.
  [[nodiscard]] Continuation<T> intercepted() const noexcept {
    const detail::Handshake::Generation generation = coroutine_->handshake().issue();
    if (generation == detail::Handshake::no_generation) return {};
    return {*coroutine_, generation};
  }

  [[nodiscard]] Context context() const noexcept { return coroutine_->context(); }

 private:
  friend detail::Resumable<T, RawContinuation, detail::Route::in_place>;

  [[nodiscard]] FERMATA_INLINE detail::Coroutine* claim() const {
    detail::Coroutine* const coroutine = coroutine_;
    if (!coroutine->handshake().claim_current()) detail::raise<AlreadyResumed>();
    return coroutine;
  }

  detail::Coroutine* coroutine_;
};

}  // namespace fermata
