// The coroutine behind a sequence, as its body and its iterators see it.
#pragma once

#include <fermata/base/coroutine.hpp>
#include <fermata/base/declaration.hpp>

#include <optional>

namespace fermata {

template <class T>
class Yield;

namespace detail {

// Only its reader runs it, so it needs no handshake.
class Generator : public Coroutine {
 public:
  // False once the body has ended.
  [[nodiscard]] FERMATA_INLINE bool has_element() const noexcept { return element_ != nullptr; }

  // These run the body up to its next yield, and throw what it does.
  void begin() { settle(operations().call_body(*this)); }
  FERMATA_INLINE void advance() {
    advance([this]() FERMATA_INLINE { return Stack::run(); });
  }

  // The same by other means: `go_on()` is true if the body has ended.
  template <class GoOn>
  FERMATA_INLINE void advance(GoOn go_on) {
    element_ = nullptr;
    settle(go_on());
  }

  void drop() noexcept {
    if (std::exchange(element_, nullptr) != nullptr) Stack::drop();
  }

 protected:
  Generator(std::size_t capacity, const Operations& table) noexcept
      : Coroutine(capacity, table, {}) {}
  ~Generator() = default;

  [[nodiscard]] FERMATA_INLINE void* offered() const noexcept { return element_; }

  FERMATA_INLINE abi::Step<void> offer(abi::Call call, const volatile void* element) noexcept {
    if (FERMATA_UNLIKELY(&call.stack() != this)) {
      abi::fatal("a sequence's yield was called from another coroutine");
    }
    set_leaf(call);
    element_ = const_cast<void*>(element);
    return suspended_step<void>;
  }

 private:
  FERMATA_INLINE bool has_yielded() const noexcept {
    if (FERMATA_UNLIKELY(element_ == nullptr)) {
      abi::fatal("the body of a sequence waited for something other than its own yield");
    }
    return true;
  }

  FERMATA_INLINE void settle(bool ended) {
    if (!FERMATA_UNLIKELY(ended) && has_yielded()) return;
#if FERMATA_HAS_EXCEPTIONS
    if (has_error()) abi::rethrow_exception(std::exchange(error, nullptr));
#endif
  }

  void* element_ = nullptr;
};

// Any sequence of T, for as long as the argument lasts.
template <class T>
struct SequenceRef {
  template <class Other, class Object = std::remove_reference_t<Other>,
            class = decltype(std::declval<Object&>().end())>
  SequenceRef(Other&& other) noexcept  // NOLINT(bugprone-forwarding-reference-overload)
      : sequence(__builtin_addressof(other)),
        run_body([](abi::Call call, void* erased, Yield<T>& yield) {
          return static_cast<Object*>(erased)->run_body(call, yield);
        }) {}

  void* sequence;
  abi::Step<void> (*run_body)(abi::Call, void*, Yield<T>&);
};

// What a Yield<T> cannot be called with.
struct NoElement {
  explicit NoElement() = delete;
};

}  // namespace detail

// What the body of a sequence, and the suspend functions that it calls, give their elements to.
template <class T>
class Yield : public detail::Generator {
  static constexpr bool by_value = std::is_scalar_v<T>;
  using Given = std::conditional_t<by_value, T, T&&>;
  using Copied = std::conditional_t<std::is_object_v<T> && !by_value, T, detail::NoElement>;

 public:
  // Suspends until the reader wants the next element. The reader gets an rvalue or a reference
  // itself, and a copy of anything else.
  FERMATA_SUSPEND_MEMBER_TEMPLATE void operator()(Given /*element*/) { detail::require_lowering(); }
  FERMATA_SUSPEND_MEMBER_TEMPLATE void operator()(const Copied& /*element*/) {
    detail::require_lowering();
  }

  FERMATA_INLINE abi::Step<void> operator_call_fermata(abi::Call call, Given given) noexcept {
    if constexpr (by_value) {
      copy_ = given;
      return offer(call, &copy_);
    } else {
      return offer(call, __builtin_addressof(given));
    }
  }
  abi::Step<void> operator_call_fermata(abi::Call call, const Copied& given) {
    return offer(call, __builtin_addressof(copy_.emplace(given)));
  }

  // Yields what another sequence of T would, by running its body here. However deep that recurses,
  // an element costs the same. The other sequence must not have been begun.
  FERMATA_SUSPEND_MEMBER_TEMPLATE void all(detail::SequenceRef<T> /*other*/) {
    detail::require_lowering();
  }
  abi::Step<void> all_fermata(abi::Call call, detail::SequenceRef<T> other) {
    return other.run_body(call, other.sequence, *this);
  }

  // For the reader.
  [[nodiscard]] FERMATA_INLINE void* element() noexcept {
    if constexpr (by_value) return &copy_;
    return offered();
  }

 protected:
  using Generator::Generator;
  ~Yield() = default;

 private:
  std::conditional_t<by_value, std::remove_cv_t<T>,
                     std::optional<std::conditional_t<std::is_object_v<T>, T, char>>>
      copy_{};
};

}  // namespace fermata
