// Owning, type-erased suspend callables.
#pragma once

#include <fermata/base/adapter.hpp>
#include <fermata/base/declaration.hpp>
#include <fermata/base/erased_call.hpp>
#include <fermata/base/pointer_callables.hpp>

namespace fermata {

template <class Signature>
class Function;
template <class Signature>
class CopyableFunction;

// Holds a suspend or a plain callable, which may be move-only. The callable stays where it is when
// the Function moves, and must not be destroyed while a call of it is suspended.
template <class R, class... Args>
class Function<R(Args...)> : public detail::ErasedCall<Function<R(Args...)>, R, Args...> {
 public:
  Function() = default;
  Function(std::nullptr_t) noexcept {}

  template <class F, std::enable_if_t<
                         std::conjunction_v<std::negation<std::is_same<std::decay_t<F>, Function>>,
                                            detail::IsWrappable<R, std::decay_t<F>, Args...>>,
                         int> = 0>
  Function(F&& function)
      : target_(
            new Holder<Callable<F>>(detail::make_callable<Args...>(std::forward<F>(function)))) {}

  Function(Function&& other) noexcept : target_(std::exchange(other.target_, nullptr)) {}
  Function& operator=(Function&& other) noexcept {
    delete std::exchange(target_, std::exchange(other.target_, nullptr));
    return *this;
  }
  ~Function() { delete target_; }

  explicit operator bool() const noexcept { return target_ != nullptr; }

  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  FERMATA_SUSPEND_TEMPLATE R operator()(Args... /*arguments*/) const { return abi::never<R>(); }

 private:
  friend CopyableFunction<R(Args...)>;
  friend detail::ErasedCall<Function, R, Args...>;

  abi::Step<R> call_target(abi::Call call, Args&&... arguments) const {
    if (target_ == nullptr) abi::fatal("an empty Function was called");
    return target_->call(call, std::forward<Args>(arguments)...);
  }

  template <class F>
  using Callable = std::decay_t<decltype(detail::make_callable<Args...>(std::declval<F>()))>;

  struct Target {
    Target() = default;
    Target(const Target&) = delete;
    Target& operator=(const Target&) = delete;
    virtual ~Target() = default;
    virtual abi::Step<R> call(abi::Call position, Args&&... arguments) = 0;
  };

  template <class F>
  struct Holder final : Target {
    explicit Holder(const F& from) : function(from) {}
    explicit Holder(F&& from) : function(std::move(from)) {}

    abi::Step<R> call(abi::Call position, Args&&... arguments) override {
      using Adapter = detail::Adapter<R, F, detail::HeldArguments<F, Args...>>;
      return Adapter::call(position, function, std::forward<Args>(arguments)...);
    }

    F function;
  };

  Target* target_ = nullptr;
};

// A Function that copies its callable when it is copied.
template <class R, class... Args>
class CopyableFunction<R(Args...)>
    : public detail::ErasedCall<CopyableFunction<R(Args...)>, R, Args...> {
 public:
  CopyableFunction() = default;
  CopyableFunction(std::nullptr_t) noexcept {}

  template <class F,
            std::enable_if_t<
                std::conjunction_v<std::negation<std::is_same<std::decay_t<F>, CopyableFunction>>,
                                   detail::IsWrappable<R, std::decay_t<F>, Args...>>,
                int> = 0>
  CopyableFunction(F&& function)
      : function_(std::forward<F>(function)),
        copy_(&copy_function<typename Owner::template Callable<F>>) {
    // As a constraint, this would recurse for a callable that is constructible from this class.
    static_assert(std::is_copy_constructible_v<std::decay_t<F>>,
                  "CopyableFunction needs a copyable callable; use Function for a move-only one");
  }

  CopyableFunction(const CopyableFunction& other)
      : function_(other ? other.copy_(other.function_) : Owner()), copy_(other.copy_) {}
  CopyableFunction(CopyableFunction&&) noexcept = default;
  CopyableFunction& operator=(const CopyableFunction& other) {
    if (this != &other) *this = CopyableFunction(other);
    return *this;
  }
  CopyableFunction& operator=(CopyableFunction&&) noexcept = default;
  ~CopyableFunction() = default;

  explicit operator bool() const noexcept { return static_cast<bool>(function_); }

  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  FERMATA_SUSPEND_TEMPLATE R operator()(Args... /*arguments*/) const { return abi::never<R>(); }

 private:
  friend detail::ErasedCall<CopyableFunction, R, Args...>;

  using Owner = Function<R(Args...)>;

  abi::Step<R> call_target(abi::Call call, Args&&... arguments) const {
    return function_.call_target(call, std::forward<Args>(arguments)...);
  }

  template <class F>
  static Owner copy_function(const Owner& original) {
    return Owner(
        static_cast<const typename Owner::template Holder<F>*>(original.target_)->function);
  }

  Owner function_;
  Owner (*copy_)(const Owner&) = nullptr;
};

}  // namespace fermata
