// Waiting for the first of several things.
#pragma once

#include <fermata/base/adapter.hpp>
#include <fermata/base/callable_traits.hpp>
#include <fermata/base/declaration.hpp>
#include <fermata/structured/direct_call.hpp>
#include <fermata/structured/wait.hpp>
#include <fermata/structured/wait_frame.hpp>

#include <algorithm>
#include <tuple>
#include <vector>

namespace fermata {

namespace detail {

// A derived class also has `Result`, the type that its handler returns, `declare_handler_call()`,
// and `template <class R> abi::Step<R> run(abi::Call)`, which calls the handler once it has won.
class Clause {
 public:
  // A hand-over needs both sides at once, so the locks of all channels are held together.
  virtual SpinLock* channel_lock() noexcept { return nullptr; }

  // Called before any lock is held.
  virtual void prepare(Coroutine& /*coroutine*/) {}

  // Under the channels' locks: completes the operation if that needs no wait.
  virtual bool try_complete(DeferredWakeList& wake_list) = 0;

  // A clause with a channel lock is called under it, any other after. It may claim its own token.
  virtual void register_wait(Coroutine& coroutine, Wait& wait,
                             DeferredWakeList& wake_list) noexcept = 0;

  // True if this clause has won. Afterwards no other thread touches it.
  virtual bool withdraw() noexcept = 0;

  Clause* next_clause = nullptr;

 protected:
  ~Clause() = default;
};

// The handler of a clause, which is called with `Arguments`.
template <class Handler, class... Arguments>
class ClauseWithHandler : public Clause {
 public:
  using Result = ResultOrVoid<Handler&, Arguments...>;

  // If this is false, the function that makes the clause reports it.
  static constexpr bool has_valid_handler = is_callable<Handler&, Arguments...>;

  static void declare_handler_call() {
    if constexpr (has_valid_handler) declare_call<Handler, Arguments...>();
  }

 protected:
  explicit ClauseWithHandler(Handler&& handler) : handler_(std::move(handler)) {}
  ClauseWithHandler(ClauseWithHandler&&) =
      default;  // NOLINT(performance-noexcept-move-constructor): as the handler's
  ~ClauseWithHandler() = default;

  template <class R>
  abi::Step<R> call_handler(abi::Call call, Arguments&&... arguments) {
    return Adapter<R, Handler, HeldArguments<Handler, Arguments...>>::call(
        call, handler_, std::forward<Arguments>(arguments)...);
  }

  // The same with the argument that `source.take()` gives. Needs `can_call_directly`.
  template <class R, class Source>
  abi::Step<R> call_handler_directly(abi::Call call, Source& source) {
    DirectCall<Handler, Source> direct_call{handler_, source};
    return Adapter<R, decltype(direct_call), abi::Types<>>::call(call, direct_call);
  }

 private:
  Handler handler_;
};

// Holds each distinct channel lock of a list of clauses, taken in order of address.
class ChannelLocks {
 public:
  ChannelLocks(abi::Call scratch, Clause* first) {
    std::size_t count = 0;
    for (Clause* clause = first; clause != nullptr; clause = clause->next_clause) ++count;
    end_ = begin_ = reinterpret_cast<SpinLock**>(
        abi::make_room(scratch, abi::whole_words(count * sizeof(SpinLock*))).top);
    for (Clause* clause = first; clause != nullptr; clause = clause->next_clause) {
      if (SpinLock* const lock = clause->channel_lock()) *end_++ = lock;
    }
    std::sort(begin_, end_, [](const SpinLock* left, const SpinLock* right) {
      return reinterpret_cast<std::uintptr_t>(left) < reinterpret_cast<std::uintptr_t>(right);
    });
    end_ = std::unique(begin_, end_);
    std::for_each(begin_, end_, [](SpinLock* lock) { lock->lock(); });
  }
  ChannelLocks(const ChannelLocks&) = delete;
  ChannelLocks& operator=(const ChannelLocks&) = delete;
  ~ChannelLocks() {
    std::for_each(begin_, end_, [](SpinLock* lock) { lock->unlock(); });
  }

 private:
  SpinLock** begin_;
  SpinLock** end_;
};

// The coroutine withdraws the clauses itself, whoever has woken it.
class Selection : public Wait {
 public:
  void add(Clause& clause) noexcept {
    clause.next_clause = nullptr;
    *std::exchange(end_, &clause.next_clause) = &clause;
  }

  // Gives the first clause that is ready. If that is null, the caller suspends at `call`.
  Clause* begin(abi::Call call) {
    Coroutine& coroutine = Coroutine::suspending_at(call);
    for_each([&](Clause& clause) { clause.prepare(coroutine); });
    DeferredWakeList wake_list;
    const auto register_wait = [&](bool channels) {
      for_each([&](Clause& clause) {
        if ((clause.channel_lock() != nullptr) == channels)
          clause.register_wait(coroutine, *this, wake_list);
      });
    };
    {
      const ChannelLocks locks(call, first_);
      for (Clause* clause = first_; clause != nullptr; clause = clause->next_clause) {
        if (clause->try_complete(wake_list)) return clause;
      }
      if (!coroutine.wait_state().begin(*this)) throw_cancelled();
      register_wait(true);
    }
    register_wait(false);
    return nullptr;
  }

  [[nodiscard]] const char* description() const noexcept override { return "select"; }

 protected:
  ~Selection() = default;

  // Gives the winner, if there is one.
  Clause* withdraw_all() noexcept {
    Clause* winner = nullptr;
    for_each([&](Clause& clause) {
      if (clause.withdraw()) winner = &clause;
    });
    return winner;
  }

 private:
  template <class Action>
  void for_each(Action action) const {
    for (Clause* clause = first_; clause != nullptr; clause = clause->next_clause) action(*clause);
  }

  Clause* first_ = nullptr;
  Clause** end_ = &first_;
};

// An argument of `select` is a clause or a vector of them.
template <class Argument>
struct ClausesIn {
  using Element = Argument;
  template <class Action>
  static void for_each(Argument& clause, Action& action) {
    action(clause);
  }
};
template <class C>
struct ClausesIn<std::vector<C>> {
  using Element = C;
  template <class Action>
  static void for_each(std::vector<C>& clauses, Action& action) {
    for (C& clause : clauses) action(clause);
  }
};

template <class Argument>
using ClauseOf = typename ClausesIn<std::remove_reference_t<Argument>>::Element;

template <class Void, class... Results>
struct CommonResult : abi::Identity<void> {
  static constexpr bool exists = false;
};
template <class First, class... Rest>
struct CommonResult<std::void_t<std::common_type_t<First, Rest...>>, First, Rest...>
    : std::conditional_t<(std::is_same_v<First, Rest> && ...), abi::Identity<First>,
                         std::common_type<First, Rest...>> {
  static constexpr bool exists = true;
};

template <class... Arguments>
using CommonClauseResult = CommonResult<void, typename ClauseOf<Arguments>::Result...>;

template <class... Arguments>
using SelectResult = typename CommonClauseResult<Arguments...>::type;

template <class R, class... Arguments>
class SelectCall final : public Selection {
 public:
  using References = std::tuple<Arguments&...>;

  explicit SelectCall(Arguments&... arguments) : arguments_(arguments...) {
    for_each_in(arguments_, [this](Clause& clause) { add(clause); });
  }

  // The handler's frames overwrite this one, hence the copy of the references.
  abi::Step<R> run(abi::Call caller, const Clause* winner) {
    abi::Step<R> step{};
    for_each_in(References(arguments_), [&step, caller, winner](auto& clause) {
      if (&clause == winner) step = clause.template run<R>(caller);
    });
    return step;
  }

  bool resumed(Coroutine& coroutine, abi::Call caller) noexcept {
    const Clause* const winner = withdraw_all();
    return coroutine.has_error() || coroutine.attempt_call([&] { return run(caller, winner); });
  }

 private:
  template <class Action>
  static void for_each_in(const References& references, Action action) {
    std::apply([&](Arguments&... each) { (ClausesIn<Arguments>::for_each(each, action), ...); },
               references);
  }

  References arguments_;
};

}  // namespace detail

// Waits until one clause can be carried out, carries out only that one, and returns what its
// handler does. Of those that are ready at once, the first wins. Each argument is a clause
// (on_receive, on_send, on_await, on_join, on_timeout) or a std::vector of them. Handlers may
// suspend. Cancellable.
template <class... Clauses, class R = detail::SelectResult<Clauses...>>
FERMATA_SUSPEND_TEMPLATE R select(Clauses&&... /*clauses*/) {
  static_assert(
      ((std::is_move_constructible_v<detail::ClauseOf<Clauses>> || !std::is_reference_v<Clauses>) &&
       ...),
      "on_send refers to its element, so write it inside the call of select");
  static_assert(detail::CommonClauseResult<Clauses...>::exists ||
                    !(detail::ClauseOf<Clauses>::has_valid_handler && ...),
                "select expects handlers whose results have a common type");
  (detail::ClauseOf<Clauses>::declare_handler_call(), ...);
  return abi::never<R>();
}

template <class... Clauses, class R = detail::SelectResult<Clauses...>>
abi::Step<R> select_fermata(abi::Call call, Clauses&&... clauses) {
  detail::active_coroutine(call);
  using State = detail::SelectCall<R, std::remove_reference_t<Clauses>...>;
  const detail::WaitFrame<State> frame(call, clauses...);
  const detail::Clause* const ready = frame.state().begin(frame.callee());
  return ready != nullptr ? frame.state().run(call, ready) : detail::suspended_step<R>;
}

}  // namespace fermata
