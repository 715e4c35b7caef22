// A coroutine in memory of the user's.
//
//   | body, completion, result | root | frames ...        | StaticCoroutine |
//   <------------------------- N bytes ------------------->
#pragma once

#include <fermata/abi/lambda.hpp>
#include <fermata/base/declaration.hpp>
#include <fermata/base/poller.hpp>
#include <fermata/base/stack_demand.hpp>
#include <fermata/base/start.hpp>

namespace fermata {

namespace detail {

inline constexpr std::size_t size_left_out = ~std::size_t{0};

// Never defined: the tool writes a size into each `StaticStack<>`.
void fermata_transform_is_missing();

class StaticCoroutine final : public Coroutine {
 public:
  StaticCoroutine(std::size_t capacity, const Operations& table) noexcept
      : Coroutine(capacity, table, {}, run_and_heed_cancel) {
    if (FERMATA_HAS_EXCEPTIONS) wait_state().enable_deadline_checks();
  }
  ~StaticCoroutine() = default;

  static void keep_memory(Coroutine& /*coroutine*/) noexcept {}

  // Null for a coroutine of another kind.
  static StaticCoroutine* of(Coroutine& coroutine) noexcept {
    auto* const self = static_cast<StaticCoroutine*>(&coroutine);
    return coroutine.operations().deallocate == keep_memory ? self : nullptr;
  }

  static bool is_cancel_requested(const Coroutine& coroutine) noexcept {
    return coroutine.operations().deallocate == keep_memory &&
           static_cast<const StaticCoroutine&>(coroutine).phase_.load() == Phase::cancel_requested;
  }

  [[nodiscard]] bool is_active() const noexcept { return phase_.load() != Phase::idle; }

  // The handshake lives on, so that the Continuations of an earlier body stay stale.
  void prepare(std::size_t capacity, const Operations& table, Dispatcher* dispatcher) noexcept {
    if (is_active()) abi::fatal("a StaticStack was started while in use");
    phase_.store(Phase::active);
    reuse(capacity, table);
    environment().dispatcher = dispatcher;
  }
  FERMATA_NOINLINE void begin() noexcept { go_on(Route::dispatcher); }
  Elements& elements() noexcept { return environment().elements; }

  // The end of a body. The stack may be gone after `become_idle`.
  [[nodiscard]] bool begin_to_end() noexcept {
    const auto before = phase_.load();
    phase_.store(Phase::ending);
#if FERMATA_HAS_EXCEPTIONS
    if (before == Phase::cancel_requested && error && is_cancellation(error)) {
      error = nullptr;
      return false;
    }
#endif
    return before != Phase::ending;
  }
  void become_idle() noexcept { phase_.store(Phase::idle); }

  bool cancel() noexcept {
    if (phase_.load() == Phase::active) phase_.store(Phase::cancel_requested);
    heed_cancel();
    run_if_queued();
    if (FERMATA_HAS_EXCEPTIONS) run_if_queued();  // that run may have led to an `interrupt`
    return !is_active();
  }

 private:
  // No enum, which Clang's atomics refuse.
  struct Phase {
    static constexpr unsigned char idle = 0, active = 1, cancel_requested = 2, ending = 3;
  };

  void drop_frames() noexcept {
    phase_.store(Phase::ending);
    if (leaf().top != nullptr) drop();
    operations().body_ended(*this);
  }

  void heed_cancel() noexcept {
    if (phase_.load() != Phase::cancel_requested) return;
    if (Poller::withdraw(*this)) return drop_frames();
#if FERMATA_HAS_EXCEPTIONS
    Poller::interrupt(*this);
#endif
  }

  void run_if_queued() noexcept {
    Poller* const loop = phase_.load() == Phase::cancel_requested ? Poller::of(*this) : nullptr;
    if (loop != nullptr && loop->take_queued(*this)) run();
  }

  static void run_and_heed_cancel(Runnable& runnable) noexcept {
    auto& self = static_cast<StaticCoroutine&>(runnable);
    if (self.phase_.load() == Phase::cancel_requested && self.leaf().top == nullptr) {
      return self.drop_frames();
    }
    // On another thread, the owner may destroy the stack as soon as the body has ended.
    const bool outlasts_run = Poller::of(self) != nullptr;
    self.go_on(Route::in_place);
    if (outlasts_run) self.heed_cancel();
  }

  Atomic<unsigned char> phase_{Phase::idle};
};

// The wrapper of a suspend lambda that captures nothing has a size, but no content.
template <class F>
inline constexpr bool is_stateless = std::is_empty_v<F>;
template <class Closure>
inline constexpr bool is_stateless<abi::Lambda<Closure>> = std::is_empty_v<Closure>;

template <class Body, class Completion, bool HasElements>
class StaticRun {
  using Held = Callables<Body, Completion>;
  // Then it shares its bytes with the root, which is written later.
  static constexpr bool holds_nothing = is_stateless<Body> && is_stateless<Completion> &&
                                        abi::in_register<std::invoke_result_t<Body&>> &&
                                        sizeof(Held) <= abi::word_size;
  using Place = abi::Layout<std::conditional_t<holds_nothing, abi::Empty, Held>>;

  static void* place(Coroutine& coroutine) noexcept {
    return Place::before(coroutine.first_segment().begin());
  }
  static Held& held(Coroutine& coroutine) noexcept {
    return *std::launder(reinterpret_cast<Held*>(place(coroutine)));
  }

  static bool call_body(Coroutine& coroutine) noexcept { return held(coroutine).call(coroutine); }

  static Coroutine* body_ended(Coroutine& coroutine) noexcept {
    auto& self = static_cast<StaticCoroutine&>(coroutine);
    if (self.begin_to_end()) held(self).complete(self);
    held(self).~Held();
    if constexpr (HasElements) self.elements() = {};
    self.become_idle();
    return nullptr;
  }

 public:
  static constexpr std::size_t held_size = Place::size;
  static constexpr Coroutine::Operations table{call_body, body_ended, StaticCoroutine::keep_memory,
                                               false, nullptr};

  template <class... Arguments>
  FERMATA_INLINE static void hold(StaticCoroutine& coroutine, Arguments&&... arguments) {
#if FERMATA_HAS_EXCEPTIONS
    try {
#endif
      ::new (place(coroutine)) Held(std::forward<Arguments>(arguments)...);
#if FERMATA_HAS_EXCEPTIONS
    } catch (...) {
      coroutine.become_idle();
      throw;
    }
#endif
  }
};

// Ends a StaticStack. It is all zeros until the first start, so a global one takes no flash.
class StaticHeader {
 public:
  constexpr StaticHeader() noexcept : unbuilt_() {}
  StaticHeader(const StaticHeader&) = delete;
  StaticHeader& operator=(const StaticHeader&) = delete;

  ~StaticHeader() {
    if (!is_built()) return;
    const bool has_ended = coroutine_.cancel();
    // Globals end in any order, and the memory of a global stack outlasts every Continuation.
    if (is_exiting()) return;
    if (!has_ended) abi::fatal("a StaticStack was destroyed while in use");
    if (coroutine_.handshake().is_referred_to()) {
      abi::fatal("a Continuation outlives its StaticStack");
    }
  }

  [[nodiscard]] bool is_active() const noexcept { return is_built() && coroutine_.is_active(); }
  bool cancel() noexcept { return !is_built() || coroutine_.cancel(); }

  StaticCoroutine& prepare(std::size_t capacity, const Coroutine::Operations& table,
                           Dispatcher* dispatcher) noexcept {
    watch_program_exit();
    if (!is_built()) ::new (&coroutine_) StaticCoroutine(capacity, table);
    coroutine_.prepare(capacity, table, dispatcher);
    return coroutine_;
  }

 private:
  // A coroutine begins with a pointer to itself.
  [[nodiscard]] bool is_built() const noexcept {
    return abi::load<void*>(FERMATA_ASSUME_ALIGNED(&unbuilt_, abi::word_size)) != nullptr;
  }

  union {
    void* unbuilt_;
    StaticCoroutine coroutine_;
  };
};

}  // namespace detail

// All the memory of one coroutine at a time: N bytes for its body and frames, and a header. The
// build fails if a body may need more. Without N, the build computes it.
template <std::size_t N = detail::size_left_out, StackCheck Check = StackCheck::at_build_time>
class StaticStack {
 public:
  static constexpr std::size_t size = N == detail::size_left_out ? 0 : N;

  constexpr StaticStack() noexcept : unused_() {}

  // True from a start until the body and its completion have been destroyed.
  [[nodiscard]] bool is_active() const noexcept { return header_.is_active(); }

  // Destroys the coroutine's frames, innermost first, and does not call its completion. One whose
  // wait has ended first runs up to its next. False if the coroutine is running, or in a wait that
  // cannot be given up; on a ManualLoop it then ends at its next wait. Not for interrupts.
  bool cancel() noexcept { return header_.cancel(); }

  // Waits on a ManualLoop until the stack is not active.
  FERMATA_SUSPEND_DECLARATION void join() const;
  abi::Step<void> join_fermata(abi::Call call) const {
    return detail::Poller::wait_for<void>(
        call, [this](detail::Coroutine* /*taker*/) { return !is_active(); });
  }

  // For the runtime. Takes the elements, if there are any.
  template <class Body, class Completion, class... Elements>
  void start(Dispatcher* dispatcher, Body&& body, Completion&& completion, Elements... elements) {
    using Run =
        detail::StaticRun<std::decay_t<Body>, std::decay_t<Completion>, sizeof...(Elements) != 0>;
    constexpr std::size_t least = Run::held_size + abi::Stack::root_size;
    if constexpr (Check != StackCheck::at_run_time) {
      static_cast<void>(&detail::demand_stack<size, Check, least, std::decay_t<Body>>);
    }
    if constexpr (N == detail::size_left_out) detail::fermata_transform_is_missing();
    if (usable < least) abi::overflow();

    detail::StaticCoroutine& coroutine =
        header_.prepare(usable - Run::held_size, Run::table, dispatcher);
    Run::hold(coroutine, std::forward<Body>(body), std::forward<Completion>(completion));
    ((coroutine.elements() = std::move(elements)), ...);
    coroutine.begin();
  }

 private:
  static constexpr std::size_t usable = size / abi::word_size * abi::word_size;
  static constexpr std::size_t alignment = alignof(detail::StaticHeader);

  // Any padding comes first, since the frames end where the header begins.
  union {
    char unused_;
    char bytes_[usable == 0 ? alignment : (usable + alignment - 1) / alignment * alignment];
  };
  detail::StaticHeader header_;
};

// As the other start_coroutine, but in `stack`, which must not be active. Nothing is allocated.
template <std::size_t N, StackCheck Check, class Body, class Completion>
void start_coroutine(StaticStack<N, Check>& stack, Context context, Body&& body,
                     Completion&& completion) {
  detail::Environment&& environment = std::move(context).environment();
  stack.start(environment.dispatcher, std::forward<Body>(body),
              std::forward<Completion>(completion), std::move(environment.elements));
}

// These two leave out the code that a Context needs for its elements.
template <std::size_t N, StackCheck Check, class Body, class Completion>
void start_coroutine(StaticStack<N, Check>& stack, Dispatcher& dispatcher, Body&& body,
                     Completion&& completion) {
  stack.start(&dispatcher, std::forward<Body>(body), std::forward<Completion>(completion));
}

template <std::size_t N, StackCheck Check, class Body, class Completion>
void start_coroutine(StaticStack<N, Check>& stack, Body&& body, Completion&& completion) {
  stack.start(nullptr, std::forward<Body>(body), std::forward<Completion>(completion));
}

}  // namespace fermata
