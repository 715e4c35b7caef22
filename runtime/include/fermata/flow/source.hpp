// What builders and operators make flows from. A source is a const callable: `source(sink)` calls
// `sink(T)` for each element.
#pragma once

#include <fermata/base/callable_traits.hpp>
#include <fermata/flow/emitter.hpp>

#include <type_traits>
#include <utility>

namespace fermata {

template <class T, class Source>
class BasicFlow;

namespace detail {

template <class Flow>
using ElementOf = typename std::decay_t<Flow>::value_type;

// Stands for the result of a callable that a static_assert has rejected, so that the operators
// after it report no further errors.
struct InvalidElement {
  template <class T>
  operator T() const;
};

template <class F, class... Arguments>
using DecayedResult =
    std::conditional_t<std::is_void_v<ResultOrVoid<F&, Arguments...>>, InvalidElement,
                       std::decay_t<ResultOrVoid<F&, Arguments...>>>;

template <class T>
inline constexpr bool is_valid_element = !std::is_same_v<T, InvalidElement>;

template <class T, class Source>
T get_element_type(const BasicFlow<T, Source>*);
InvalidElement get_element_type(const void*);

// The element type of the flow that F returns for a T.
template <class F, class T>
using InnerElement = decltype(detail::get_element_type(std::add_pointer_t<DecayedResult<F, T>>()));

// The base of each family of operators. `Family` only makes the bases distinct.
template <class T, class Source, class Family>
class OperatorFamily {
  friend Family;
  OperatorFamily() = default;

 protected:
  [[nodiscard]] const BasicFlow<T, Source>& get_flow() const noexcept {
    return static_cast<const BasicFlow<T, Source>&>(static_cast<const Family&>(*this));
  }
};

template <class T, class Source>
BasicFlow<T, Source> make_flow(Source source) {
  return BasicFlow<T, Source>(std::move(source));
}

// Holds a callable of the user's. It is cheap to copy, even if the callable cannot be copied.
template <class F, bool = std::is_trivially_copy_constructible_v<F>>
class CallableStorage {
 public:
  explicit CallableStorage(F&& function) : function_(function) {}
  [[nodiscard]] const F& get() const noexcept { return function_; }
  [[nodiscard]] F make_instance() const { return function_; }

 private:
  F function_;
};

template <class F>
class CallableStorage<F, false> {
 public:
  explicit CallableStorage(F&& function) : shared_(new Shared(std::move(function))) {}
  [[nodiscard]] const F& get() const noexcept { return shared_->function; }

  // The callable in its initial state, for one collection to change.
  [[nodiscard]] F make_instance() const {
    if constexpr (std::is_copy_constructible_v<F>) {
      return get();
    } else {
      if (shared_->is_moved_from.exchange(true)) {
        throw FlowViolation(
            "a flow with a mutable callable that cannot be copied can be collected only once");
      }
      return std::move(shared_->function);
    }
  }

 private:
  struct Shared final : SharedObject {
    explicit Shared(F&& initial) : function(std::move(initial)) {}
    F function;
    Atomic<bool> is_moved_from{false};
  };

  Counted<Shared> shared_;
};

// Signatures say how an operator calls its callable. `Accepts<F, Sink>` is true if F can be called.
template <class... Arguments>
struct Takes {
  template <class F, class Sink>
  using Accepts = IsCallable<F, Arguments...>;
};

// The arguments, and then an emitter of T.
template <class T, class... Arguments>
struct TakesEmitter {
  template <class F, class Sink>
  using Accepts = std::disjunction<IsCallable<F, Arguments..., Emitter<T, Sink>&>,
                                   IsCallable<F, Arguments..., Emit<T>&>>;
};

template <class First, class Second>
struct TakesEither {
  template <class F, class Sink>
  using Accepts = std::disjunction<typename First::template Accepts<F, Sink>,
                                   typename Second::template Accepts<F, Sink>>;
};

// False only for a callable that is certainly wrong. A template is checked when it is collected,
// because a test with another emitter would instantiate its body once more.
template <class F, class Signature, class T, class = void>
inline constexpr bool may_accept = true;
template <class F, class Signature, class T>
inline constexpr bool may_accept<F, Signature, T, std::void_t<decltype(&F::operator())>> =
    Signature::template Accepts<F&, const ErasedSink<T>>::value;

// Calls `run(function, sink)`. Each collection has its own copy of a mutable function.
template <class Signature, class F, class Run>
struct CallableSource {
  template <class Sink>
  FERMATA_SUSPEND void operator()(Sink& sink) const {
    if constexpr (Signature::template Accepts<const F&, Sink>::value) {
      run(storage.get(), sink);
    } else {
      F instance = storage.make_instance();
      run(instance, sink);
    }
  }

  CallableStorage<F> storage;
  Run run;
};

// `IsValid` is the condition of the caller's static_assert.
template <class T, class Signature, bool IsValid, class F, class Run>
auto make_flow_with(F function, Run run) {
  if constexpr (IsValid) {
    return detail::make_flow<T>(
        CallableSource<Signature, F, Run>{CallableStorage<F>(std::move(function)), std::move(run)});
  } else {
    return detail::make_flow<T>([](auto& /*sink*/) {});
  }
}

}  // namespace detail

}  // namespace fermata
