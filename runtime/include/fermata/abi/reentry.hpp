// The body of a sequence, which its reader calls again for each element. A compiler can inline
// that call, and not the pointer in a link.
#pragma once

#include <fermata/abi/enter.hpp>
#include <fermata/abi/lambda.hpp>

namespace fermata::abi {

// Asks the outermost function of a stack to go on.
struct Again {
  Position root;
  Position leaf;
};

// The continuation of a lambda that can. It makes no tail calls, so the outermost frame is its own.
struct Reentry : Call {
  using Call::Call;
  FERMATA_INLINE Reentry(Call call) : Call(call) {}
  FERMATA_INLINE Reentry(Again again) : Call(again.root, tail), leaf(again.leaf), is_again(true) {}

  // For a body that calls nothing but its yield, and so has the only frame.
  [[nodiscard]] FERMATA_INLINE Reentry only_yields() const {
    Reentry same = *this;
    same.is_alone = true;
    return same;
  }

  Position leaf{};
  bool is_again = false;
  bool is_alone = false;
};

// A call again may end by a throw, or with the stack's error.
template <class T, class Body>
FERMATA_INLINE inline Step<T> enter(Reentry call, const Body& body) {
  using Machine = detail::Machine<T, Body, std::index_sequence<>>;
  if (!call.is_again) return Machine::enter(call, body);
  if (FERMATA_UNLIKELY(!Machine::is_innermost(call, call.leaf, call.is_alone))) {
    return {{}, !call.stack().run()};
  }
  const Position leaf = Machine::FrameType::has_slots ? call.leaf : call + Machine::least_size;
  return Machine::run(call, typename Machine::Suspension(leaf).label(), false, body);
}

namespace detail {

// Not for a class derived from a lambda, whose call may be another.
template <class F>
struct ClosureOf : Identity<Empty> {};
template <class Closure>
struct ClosureOf<Lambda<Closure>> : Identity<Closure> {};
template <class Signature, class Closure, class Parameters>
struct ClosureOf<GenericLambda<Signature, Closure, Parameters>> : Identity<Closure> {};
template <class Signature, class Closure, class Parameters>
struct ClosureOf<MutableGenericLambda<Signature, Closure, Parameters>> : Identity<Closure> {};

}  // namespace detail

template <class F, class Argument>
inline constexpr bool is_reentrant =
    std::is_invocable_v<typename detail::ClosureOf<F>::type&, Again, Argument>;

}  // namespace fermata::abi
