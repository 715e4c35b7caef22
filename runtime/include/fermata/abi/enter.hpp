// Runs a lowered body: first as a plain call, and later from a label.
#pragma once

#include <fermata/abi/result.hpp>

#include <utility>

namespace fermata::abi {

// A by-value parameter that must move into the frame. The others are scalars, which the body
// saves itself, and references, which it captures.
template <class T>
struct Kept {
  using Object = std::remove_cv_t<std::remove_reference_t<T>>;
  Object* original;
};

// T is the declared type, which in a template may turn out to be a reference.
template <class T>
FERMATA_INLINE inline Kept<T> keep(T& parameter) {
  return {const_cast<typename Kept<T>::Object*>(__builtin_addressof(parameter))};
}

namespace detail {

template <size_t Index, class Scalar>
struct Parameter {
  static constexpr bool kept = false;
  FERMATA_INLINE explicit Parameter(Scalar /*unused*/) {}
  FERMATA_INLINE static Scalar pass(Parameter* /*unused*/, Scalar scalar) { return scalar; }
};

template <size_t Index, class T>
struct Parameter<Index, Kept<T>> {
  static constexpr bool kept = true;
  FERMATA_INLINE explicit Parameter(Kept<T> from)
      : object(static_cast<std::remove_cv_t<T>&&>(*from.original)) {}
  FERMATA_INLINE static T& pass(Parameter* self, Kept<T> /*unused*/) { return self->object; }

  std::remove_cv_t<T> object;
};

template <class Body, class FrameType, class... P>
FrameType frame_of(bool (Body::*)(FrameType&, P...) const);

template <class T, class Body, class Indices, class... Arguments>
struct Machine;

template <class T, class Body, size_t... Index, class... Arguments>
struct Machine<T, Body, std::index_sequence<Index...>, Arguments...> {
  static_assert(alignof(Body) <= word_size && std::is_trivially_destructible_v<Body>);

  struct Parameters : Parameter<Index, Arguments>... {
    FERMATA_INLINE explicit Parameters(Arguments... arguments)
        : Parameter<Index, Arguments>(arguments)... {}
  };

  using FrameType = decltype(frame_of(&Body::operator()));
  static constexpr bool keeps = (Parameter<Index, Arguments>::kept || ...);
  using ParameterLayout = Layout<std::conditional_t<keeps, Parameters, Empty>>;
  static constexpr size_t captures_size = std::is_empty_v<Body> ? 0 : whole_words(sizeof(Body));
  static constexpr size_t header_size = ParameterLayout::size + captures_size;
  static constexpr size_t least_size = header_size + FrameType::reserved();
  static constexpr size_t entry_capacity = least_size + FrameType::callee_capacity;

  FERMATA_INLINE static char* captures(Position caller) {
    return caller.aligned_top() + ParameterLayout::size;
  }
  FERMATA_INLINE static Parameters* parameters(Position caller) {
    return reinterpret_cast<Parameters*>(ParameterLayout::before(captures(caller)));
  }

  struct ResultGuard {
    Activation* activation;
    FERMATA_INLINE ~ResultGuard() {
      if (activation != nullptr) Return<T>::abandon(*activation);
    }
  };

  FERMATA_INLINE static bool run_body(const Body& body, FrameType& frame, Arguments... arguments) {
    [[maybe_unused]] Parameters* const kept = parameters(frame.caller);
    if constexpr (keeps) {
      const Part<Parameters> guard(frame, kept, true);
      return body(frame, Parameter<Index, Arguments>::pass(kept, arguments)...);
    } else {
      return body(frame, arguments...);
    }
  }

  FERMATA_INLINE static Step<T> run(Position caller, unsigned label, bool dropped, const Body& body,
                                    Arguments... arguments) {
    if constexpr (FrameType::has_one_copy && !FERMATA_PREFERS_SIZE) {
      return run_shared_copy(caller, label, dropped, body, arguments...);
    } else {
      return run_activation(caller, label, dropped, body, arguments...);
    }
  }

  // The activation and the captures are locals here, so they can stay in registers.
  FERMATA_NOINLINE static Step<T> run_shared_copy(Position caller, unsigned label, bool dropped,
                                                  Body body, Arguments... arguments) {
    return run_activation(caller, label, dropped, body, arguments...);
  }

  FERMATA_INLINE_FOR_SPEED static Step<T> run_activation(Position caller, unsigned label,
                                                         bool dropped, const Body& body,
                                                         Arguments... arguments) {
    if (FrameType::callee_capacity != 0 && caller.room < entry_capacity) FERMATA_UNREACHABLE();
    FrameType frame(caller, header_size, resume, label, dropped);
    ResultGuard guard{&frame};
    const bool suspended = run_body(body, frame, arguments...);
    guard.activation = nullptr;
    if (frame.parked) {
      if (FERMATA_HAS_EXCEPTIONS && FERMATA_UNLIKELY(dropped)) {
        fatal("a dropped function went on, since a destructor threw");
      }
      if constexpr (captures_size != 0) {
        if (label == 0) ::new (static_cast<void*>(captures(caller))) Body(body);
      }
    }
    return {load<Carried<T>>(&frame.result), suspended};
  }

  FERMATA_INLINE static Step<T> enter(Position call, const Body& body, Arguments... arguments) {
    const Position caller = open_frame(call, entry_capacity);
    if constexpr (keeps) ::new (static_cast<void*>(parameters(caller))) Parameters(arguments...);
    return run(caller, 0, false, body, arguments...);
  }

  // A suspended frame, found from where its callee began.
  struct Suspension {
    FERMATA_INLINE explicit Suspension(Position callee) : caller(callee - FrameType::reserved()) {
      const char* const saved = caller.aligned_top();
      point.bits = load<unsigned>(saved);
      if constexpr (FrameType::has_slots)
        caller = retreat(caller, load<unsigned>(saved + sizeof(Point)));
      caller = caller - header_size;
    }

    // Within these bounds, the copy of the body that resumes needs nothing in front of a label.
    [[nodiscard]] FERMATA_INLINE unsigned label() const {
      if constexpr (FrameType::labels == 1) return 1;
      if (point.label() == 0 || point.label() > FrameType::labels) FERMATA_UNREACHABLE();
      return point.label();
    }

    // Found as the body finds it, so that compilers do so once.
    [[nodiscard]] FERMATA_INLINE Stack& stack() const { return (caller + header_size).stack(); }

    Position caller;
    Point point;
  };

  // Whether the frame that was entered at `caller` is the one that ends at `leaf`.
  FERMATA_INLINE static bool is_innermost(Position caller, Position leaf, bool is_alone) {
    if (caller.room < entry_capacity) return false;
    if (is_alone) return true;
    if constexpr (FrameType::has_slots) {
      return load<Resume>(resume_cell(leaf)) == resume && Suspension(leaf).caller.top == caller.top;
    } else {
      return leaf.top == caller.top + least_size;
    }
  }

  FERMATA_NOT_MERGED static Progress resume(char* top, unsigned room, Walk& walk, Request request) {
    FERMATA_FOR_DEBUGGER(const size_t frame_reserved = FrameType::reserved());
    FERMATA_FOR_DEBUGGER(const bool frame_has_slots = FrameType::has_slots);
    FERMATA_FOR_DEBUGGER(const size_t frame_header = header_size);
    FERMATA_FOR_DEBUGGER(const auto frame_body = &Body::operator());
    FERMATA_FOR_DEBUGGER(Parameters* const frame_parameters = nullptr);
    FERMATA_FOR_DEBUGGER(Body* const frame_captures = nullptr);
    const Suspension frame({top, room});
    bool runs = true;
    if (FERMATA_UNLIKELY(request < Request::go_on)) {
      runs = (!FERMATA_HAS_EXCEPTIONS || request == Request::drop) &&
             frame.point.unwinding() != passes;
      if (FERMATA_HAS_EXCEPTIONS && request == Request::describe) {
        walk.line = frame.point.line();
      } else if constexpr (keeps) {
        if (!runs) parameters(frame.caller)->~Parameters();
      }
#if FERMATA_HAS_EXCEPTIONS
    } else if (FERMATA_UNLIKELY(frame.stack().error)) {
      const unsigned unwinding = frame.point.unwinding() | own_unwinding();
      if (can_feign_unwinding && unwinding == destroys) return walk.unwind(top, room);
      runs = unwinding != passes;
#endif
    }
    if (FERMATA_HAS_EXCEPTIONS) walk.set_caller(frame.caller);
    if (runs && go_on(frame, request < Request::go_on)) return Progress::suspended;
    return walk.go_to(frame.caller, request);
  }

  // That of the parameters, and of a `noexcept`.
  static constexpr Unwinding own_unwinding() {
    constexpr bool terminates =
        std::is_nothrow_invocable_v<const Body&, FrameType&,
                                    decltype(Parameter<Index, Arguments>::pass({}, {}))...>;
    return terminates ? throws : Part<Parameters>::on_error;
  }

  // True if the body has suspended again.
  FERMATA_INLINE static bool go_on(const Suspension& frame, bool dropped) {
    const Body& body = *reinterpret_cast<const Body*>(captures(frame.caller));
    const Step<T> step = run(frame.caller, frame.label(), dropped, body, Arguments{}...);
    if (step.is_suspended()) return !dropped;
    if constexpr (in_register<T> && !std::is_void_v<T>)
      store(&frame.stack().value, step.get_value());
    return false;
  }
};

}  // namespace detail

template <class T, class Body, class... Arguments>
FERMATA_INLINE inline Step<T> enter(Call call, const Body& body, Arguments... arguments) {
  using Machine = detail::Machine<T, Body, std::index_sequence_for<Arguments...>, Arguments...>;
  return Machine::enter(call, body, arguments...);
}

}  // namespace fermata::abi
