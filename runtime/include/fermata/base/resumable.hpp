// The ways to resume, which Continuation and RawContinuation share.
#pragma once

#include <fermata/base/coroutine.hpp>
#include <fermata/base/result.hpp>

namespace fermata::detail {

// `Handle::claim()` gives the coroutine, or null if the resume is to be ignored, or throws. Nothing
// touches the handle after that, because the coroutine may destroy it or assign to it.
template <class T, class Handle, Route HandleRoute>
class Resumable {
  // Parameter types for the overloads that do not apply to T.
  struct NotMovable {
    explicit NotMovable() = delete;
  };
  struct NotCopyable {
    explicit NotCopyable() = delete;
  };
  using Moved = std::conditional_t<std::is_void_v<T>, NotMovable, std::remove_cv_t<T>>;
  using Copied = std::conditional_t<std::is_object_v<T>, std::remove_cv_t<T>, NotCopyable>;

 public:
  template <class U = T, std::enable_if_t<std::is_void_v<U>, int> = 0>
  void resume() const {
    resume_with_value_of([] {});
  }

  // The value goes straight into the caller's slot. If that throws, so does the suspended call.
  void resume(Moved&& value) const {
    resume_with_value_of([&]() -> Moved&& { return static_cast<Moved&&>(value); });
  }
  void resume(const Copied& value) const {
    resume_with_value_of([&]() -> const Copied& { return value; });
  }

  // `exception` must not be null.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved if exceptions are enabled
  void resume_with_exception(std::exception_ptr exception) const {
    require_exception(exception);
#if FERMATA_HAS_EXCEPTIONS
    fail(claim_coroutine(), std::move(exception));
#endif
  }

  void resume_with(Result<T> result) const {
    if (!result.has_value()) return resume_with_exception(result.exception());
    resume_with_value_of([&]() -> T { return std::move(result).value(); });
  }

 private:
  friend Handle;
  Resumable() = default;

  [[nodiscard]] FERMATA_INLINE Coroutine* claim_coroutine() const {
    return static_cast<const Handle&>(*this).claim();
  }

  template <class Make>
  FERMATA_INLINE void resume_with_value_of(Make make) const {
    give(claim_coroutine(), make);
  }

  template <class Make>
  FERMATA_INLINE static bool give(Coroutine* claimed, Make make) noexcept {
    if (claimed == nullptr) return false;
    claimed->set_value<T>(make);
    claimed->wake(HandleRoute);
    return true;
  }

#if FERMATA_HAS_EXCEPTIONS
  static bool fail(Coroutine* claimed, std::exception_ptr&& exception) noexcept {
    if (claimed == nullptr) return false;
    claimed->error = std::move(exception);
    claimed->wake(HandleRoute);
    return true;
  }
#endif
};

}  // namespace fermata::detail
