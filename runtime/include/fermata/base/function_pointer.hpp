// A trivially copyable pointer to a suspend or a plain function.
#pragma once

#include <fermata/abi/fatal.hpp>
#include <fermata/base/declaration.hpp>
#include <fermata/base/erased_call.hpp>
#include <fermata/base/pointer_callables.hpp>

namespace fermata {

namespace detail {

// Pointers to the member functions that take the first of `Args` as their object. Those that cannot
// exist are distinct types that no program has.
template <class Void, class R, class... Args>
struct MemberTargets {
  using Plain = abi::Types<R>*;
  using PlainConst = abi::Types<R, R>*;
  using Lowered = abi::Types<R, R, R>*;
  using LoweredConst = abi::Types<R, R, R, R>*;
};

template <class Self>
using ClassOf = std::remove_cv_t<std::remove_pointer_t<std::decay_t<Self>>>;

// The object must outlive the call, so it is not passed by value.
template <class R, class Self, class... Args>
struct MemberTargets<std::enable_if_t<std::is_class_v<ClassOf<Self>> && !std::is_class_v<Self>>, R,
                     Self, Args...> {
  using Class = ClassOf<Self>;
  static constexpr bool is_const =
      std::is_const_v<std::remove_pointer_t<std::remove_reference_t<Self>>>;
  using Plain = std::conditional_t<is_const, abi::Types<R>*, R (Class::*)(Args...)>;
  using PlainConst = R (Class::*)(Args...) const;
  using Lowered =
      std::conditional_t<is_const, abi::Types<R, R>*, abi::Step<R> (Class::*)(abi::Call, Args...)>;
  using LoweredConst = abi::Step<R> (Class::*)(abi::Call, Args...) const;
};

}  // namespace detail

template <class Signature>
class FunctionPointer;

template <class R, class... Args>
// NOLINTNEXTLINE(bugprone-tagged-union-member-count): it miscounts the enumerators in a template
class FunctionPointer<R(Args...)>
    : public detail::ErasedCall<FunctionPointer<R(Args...)>, R, Args...> {
  using Members = detail::MemberTargets<void, R, Args...>;
  using Plain = R (*)(Args...);
  // The tool passes the lowered kinds in place of the name of a suspend function.
  using Lowered = abi::Step<R> (*)(abi::Call, Args...);

 public:
  constexpr FunctionPointer() noexcept : FunctionPointer(nullptr) {}
  constexpr FunctionPointer(std::nullptr_t) noexcept : plain_(nullptr) {}
  constexpr FunctionPointer(Plain function) noexcept : plain_(function) {}
  constexpr FunctionPointer(Lowered function) noexcept : lowered_(function), kind_(Kind::lowered) {}
  constexpr FunctionPointer(typename Members::Plain member) noexcept
      : member_(member), kind_(Kind::member) {}
  constexpr FunctionPointer(typename Members::PlainConst member) noexcept
      : const_member_(member), kind_(Kind::const_member) {}
  constexpr FunctionPointer(typename Members::Lowered member) noexcept
      : lowered_member_(member), kind_(Kind::lowered_member) {}
  constexpr FunctionPointer(typename Members::LoweredConst member) noexcept
      : lowered_const_member_(member), kind_(Kind::lowered_const_member) {}

  constexpr explicit operator bool() const noexcept {
    return visit(*this, [](auto target, auto /*same*/) { return target != nullptr; });
  }
  constexpr const FunctionPointer& operator*() const noexcept { return *this; }

  friend constexpr bool operator==(FunctionPointer left, FunctionPointer right) noexcept {
    if (left.kind_ != right.kind_) return !left && !right;
    return left.visit(right, [](auto first, auto second) { return first == second; });
  }
  friend constexpr bool operator!=(FunctionPointer left, FunctionPointer right) noexcept {
    return !(left == right);
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  FERMATA_SUSPEND_TEMPLATE R operator()(Args... /*arguments*/) const { return abi::never<R>(); }

 private:
  friend detail::ErasedCall<FunctionPointer, R, Args...>;

  enum class Kind : unsigned char {
    plain,
    lowered,
    member,
    const_member,
    lowered_member,
    lowered_const_member
  };

  // Calls `visitor` with the pointer of each. `other` must be of the same kind.
  template <class Visitor>
  constexpr auto visit(const FunctionPointer& other, Visitor visitor) const {
    if (kind_ == Kind::lowered) return visitor(lowered_, other.lowered_);
    if (kind_ == Kind::plain) return visitor(plain_, other.plain_);
    if (kind_ == Kind::member) return visitor(member_, other.member_);
    if (kind_ == Kind::const_member) return visitor(const_member_, other.const_member_);
    if (kind_ == Kind::lowered_member) return visitor(lowered_member_, other.lowered_member_);
    return visitor(lowered_const_member_, other.lowered_const_member_);
  }

  abi::Step<R> call_target(abi::Call call, Args&&... arguments) const {
    if (kind_ == Kind::lowered && lowered_ != nullptr)
      return lowered_(call, std::forward<Args>(arguments)...);
    if (!*this) abi::fatal("a null FunctionPointer was called");
    if (kind_ == Kind::plain)
      return abi::complete(call, [&]() -> R { return plain_(std::forward<Args>(arguments)...); });
    if constexpr (std::is_member_pointer_v<typename Members::PlainConst>) {
      return call_member(call, std::forward<Args>(arguments)...);
    } else {
      FERMATA_UNREACHABLE();
    }
  }

  template <class Self, class... Rest>
  abi::Step<R> call_member(abi::Call call, Self&& self, Rest&&... arguments) const {
    auto& object = detail::get_object<typename Members::Class>(self);
    const auto call_plain = [&](auto member) {
      return abi::complete(
          call, [&]() -> R { return (object.*member)(std::forward<Rest>(arguments)...); });
    };
    if constexpr (!Members::is_const) {
      if (kind_ == Kind::member) return call_plain(member_);
      if (kind_ == Kind::lowered_member)
        return (object.*lowered_member_)(call, std::forward<Rest>(arguments)...);
    }
    if (kind_ == Kind::const_member) return call_plain(const_member_);
    return (object.*lowered_const_member_)(call, std::forward<Rest>(arguments)...);
  }

  union {
    Plain plain_;
    Lowered lowered_;
    typename Members::Plain member_;
    typename Members::PlainConst const_member_;
    typename Members::Lowered lowered_member_;
    typename Members::LoweredConst lowered_const_member_;
  };
  Kind kind_ = Kind::plain;
};

}  // namespace fermata
