// Calling suspend functions from plain code.
#pragma once

#include <fermata/abi/invoke.hpp>
#include <fermata/base/result.hpp>
#include <fermata/base/returned.hpp>

namespace fermata {

namespace detail {

#if FERMATA_HAS_EXCEPTIONS
// Terminates inside a handler, so that the exception is printed. Leaving a noexcept function does
// not ensure that on GCC.
[[noreturn]] FERMATA_COLD inline void terminate_with(const std::exception_ptr& failure) noexcept {
  try {
    std::rethrow_exception(failure);
  } catch (...) {
    std::terminate();
  }
}
#endif

// As aligned as what follows, so that no padding comes between.
template <class Header, std::size_t Size = 1024>
struct alignas(Header) FirstSegment {
  char bytes[alignof(Header) > Size ? alignof(Header) : Size];
};

// A completion that lets no failure vanish.
struct DropResult {
  template <class T>
  void operator()([[maybe_unused]] Result<T>&& result) const {
    if constexpr (FERMATA_HAS_EXCEPTIONS) static_cast<void>(result.value());
  }
};

// What start_coroutine is given, and the result on its way from one to the other.
template <class Body, class Completion, class T = std::remove_cv_t<std::invoke_result_t<Body&>>>
class Callables : ResultPlace<T> {
 public:
  template <class BodyArgument, class CompletionArgument>
  Callables(BodyArgument&& body, CompletionArgument&& completion)
      : body_(std::forward<BodyArgument>(body)),
        completion_(std::forward<CompletionArgument>(completion)) {}

  // True if the body has ended.
  FERMATA_INLINE bool call(Coroutine& coroutine) noexcept {
    return coroutine.attempt_call([&] { return abi::invoke(this->root_call(coroutine), body_); });
  }

  // The body outlives the completion's call, because the result may refer to it.
  FERMATA_INLINE void complete(Coroutine& coroutine) noexcept {
    const bool returned = !coroutine.has_error();
    coroutine.attempt([&] { completion_(take_result(coroutine)); });
#if FERMATA_HAS_EXCEPTIONS
    if (coroutine.has_error()) terminate_with(coroutine.error);
#endif
    if (returned) this->destroy_value();
  }

 private:
  Result<T> take_result(Coroutine& coroutine) noexcept {
#if FERMATA_HAS_EXCEPTIONS
    try {
      if (!coroutine.has_error()) return take_value(coroutine);
    } catch (...) {
      coroutine.error = abi::capture_exception();
    }
    return Result<T>::failure(std::exchange(coroutine.error, nullptr));
#else
    return take_value(coroutine);
#endif
  }

  Result<T> take_value([[maybe_unused]] Coroutine& coroutine) {
    if constexpr (std::is_void_v<T>) {
      return {};
    } else {
      return this->take(coroutine);
    }
  }

  FERMATA_NO_UNIQUE_ADDRESS Body body_;
  FERMATA_NO_UNIQUE_ADDRESS Completion completion_;
};

// A coroutine with no parent and no children, in one allocation with its body and completion.
template <class Body, class Completion>
class Detached final : FirstSegment<Coroutine>, public Coroutine {
 public:
  template <class BodyArgument, class CompletionArgument>
  Detached(Environment&& environment, BodyArgument&& body, CompletionArgument&& completion)
      : Coroutine(sizeof(FirstSegment<Coroutine>), table, std::move(environment)),
        callables_(std::forward<BodyArgument>(body), std::forward<CompletionArgument>(completion)) {
  }
  Detached(const Detached&) = delete;
  Detached& operator=(const Detached&) = delete;

 private:
  using Held = Callables<Body, Completion>;

  ~Detached() {}  // NOLINT(modernize-use-equals-default): the union is empty by now

  static bool call_body(Coroutine& coroutine) noexcept {
    return static_cast<Detached&>(coroutine).callables_.call(coroutine);
  }

  static Coroutine* body_ended(Coroutine& coroutine) noexcept {
    auto& self = static_cast<Detached&>(coroutine);
    self.callables_.complete(self);
    self.callables_.~Held();
    self.retire();
    return nullptr;
  }

  static void deallocate(Coroutine& coroutine) noexcept {
    delete &static_cast<Detached&>(coroutine);
  }

  static constexpr Coroutine::Operations table{call_body, body_ended, deallocate, false};

  union {
    Held callables_;
  };
};

}  // namespace detail

// Takes `body`, runs it on the context's dispatcher, or at once if there is none, and calls
// `completion(Result<T>)` at its end. Then both are destroyed. The completion is a plain callable;
// if it throws, the program terminates.
template <class Body, class Completion>
void start_coroutine(Context context, Body&& body, Completion&& completion) {
  static_assert(FERMATA_HAS_HEAP || sizeof(std::decay_t<Body>) == 0,
                "give start_coroutine a StaticStack, or define FERMATA_HAS_HEAP=1 for all files");
  auto* const coroutine = new detail::Detached<std::decay_t<Body>, std::decay_t<Completion>>(
      std::move(context).environment(), std::forward<Body>(body),
      std::forward<Completion>(completion));
  coroutine->go_on(detail::Route::dispatcher);
}

template <class Body, class Completion>
void start_coroutine(Body&& body, Completion&& completion) {
  fermata::start_coroutine(Context(), std::forward<Body>(body),
                           std::forward<Completion>(completion));
}

}  // namespace fermata
