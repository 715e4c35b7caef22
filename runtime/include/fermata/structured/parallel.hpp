// Fork and join, with no handles. Both run on the caller's dispatcher, as a coroutine_scope does.
#pragma once

#include <fermata/base/adapter.hpp>
#include <fermata/structured/scopes.hpp>

#include <optional>
#include <tuple>
#include <utility>

namespace fermata {

namespace detail {

// An integer stands for itself, and an iterator for what it points to.
template <class Index>
decltype(auto) element_at(const Index& first, std::size_t offset) {
  if constexpr (std::is_integral_v<Index>) {
    return static_cast<Index>(static_cast<std::size_t>(first) + offset);
  } else {
    return first[static_cast<decltype(first - first)>(offset)];
  }
}

template <class Index>
using ElementAt = decltype(detail::element_at(std::declval<const Index&>(), 0));

// Workers take the elements in order. A worker launches one more when it waits, or when another
// thread may be free. So elements that never wait need no job of their own.
//
// An `Eager` loop has so few elements that it offers each to any thread that may come free later.
template <bool Eager, class Index, class F>
class ForEachJob : public ScopeJob<void> {
 public:
  struct FirstWorker {
    void operator()(Scope& scope) const;
    abi::Step<void> operator()(abi::Call call, Scope& /*scope*/) const {
      return static_cast<ForEachJob&>(Coroutine::of(call)).run_worker(call);
    }
  };

 protected:
  ForEachJob(std::size_t capacity, const Operations& table, Environment&& environment,
             unsigned traits, Coroutine& caller, Index first, std::size_t count, F& function)
      : ScopeJob(capacity, table, std::move(environment), traits, caller),
        first_(std::move(first)),
        count_(count),
        function_(function) {}

  // An element that ended with Cancelled has left its worker open.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): JobAllocation calls it
  Coroutine* finished(bool succeeded) noexcept {
    return ScopeJob::finished(succeeded && open_workers_.load() == 0);
  }

 private:
  struct Worker {
    void operator()() const;
    abi::Step<void> operator()(abi::Call call) const { return job->run_worker(call); }

    ForEachJob* job;
  };

  abi::Step<void> run_worker(abi::Call call) {
    has_spare_worker_.store(false);
    return abi::enter<void>(call, [this](abi::Frame<0>& frame) {
      using Call = Adapter<void, F, HeldArguments<F, ElementAt<Index>>>;
      if (frame.label != 0) frame.resume();
      Dispatcher* const dispatcher = environment().dispatcher;
      const bool has_threads = dispatcher != nullptr && !dispatcher->is_serial();
      for (std::size_t offset = 0; (offset = take()) < count_;) {
        if (has_threads && (Eager || dispatcher->wants_parallel_work())) ensure_spare_worker();
        check_cancellation(*this);
        if (Call::call({frame, 1}, function_, element_at(first_, offset)).suspends()) {
          ensure_spare_worker();
          return frame.suspend(1);
        }
      }
      if (&frame.stack() != this) open_workers_.fetch_sub(1);
      return abi::finished;
    });
  }

  FERMATA_INLINE std::size_t take() noexcept {
    if (is_shared_) return taken_.fetch_add(1);
    const std::size_t offset = taken_.load();
    taken_.store(offset + 1);
    return offset;
  }

  FERMATA_NOINLINE void ensure_spare_worker() noexcept {
    if (taken_.load() >= count_ || has_spare_worker_.load() || has_spare_worker_.exchange(true))
      return;
    try {
      // One that finds no element left must not count as cancelled.
      JobState& worker = JobAllocation<LaunchedJob<void>, Worker>::make(
          Worker{this}, for_child_of(*this, {}), runs_if_cancelled);
      open_workers_.fetch_add(1);
      if (!is_shared_) is_shared_ = true;
      start_child(*this, worker, Start::queued);
    } catch (...) {
      fail(abi::capture_exception());
    }
  }

  const Index first_;
  const std::size_t count_;
  F& function_;
  Atomic<std::size_t> taken_{0};
  Atomic<std::size_t> open_workers_{0};   // beyond the first
  Atomic<bool> has_spare_worker_{false};  // one that has not started
  bool is_shared_ = false;                // set by the first worker, before there is a second
};

template <bool Eager, class Index, class F>
FERMATA_SUSPEND_TEMPLATE void run_workers(Index /*first*/, std::size_t /*count*/, F& /*function*/) {
  declare_call<F, ElementAt<Index>>();
  return abi::never<void>();
}

template <bool Eager, class Index, class F>
abi::Step<void> run_workers_fermata(abi::Call call, Index first, std::size_t count, F& function) {
  using Header = ForEachJob<Eager, Index, F>;
  using Worker = typename Header::FirstWorker;
  return make_scope_coroutine<Header, Worker>(call, {}, ordinary_job, Worker(), first, count,
                                              function)
      .template run_for_caller<void>();
}

template <class Body>
FERMATA_SUSPEND BodyResult<Body> run_part(Body& body) {
  if constexpr (takes_scope<Body>) {
    return fermata::coroutine_scope(body);
  } else {
    return body();
  }
}

template <class Body, class T = OrUnit<BodyResult<Body>>>
using PartResult = std::optional<abi::Stored<T>>;

template <class Body>
FERMATA_SUSPEND void run_part(Body& body, PartResult<Body>& result) {
  if constexpr (std::is_void_v<BodyResult<Body>>) {
    detail::run_part(body);
    result.emplace();
  } else {
    result.emplace(detail::to_stored<BodyResult<Body>>(detail::run_part(body)));
  }
}

template <class... Bodies>
using ParallelResults = std::tuple<OrUnit<BodyResult<Bodies>>...>;

template <std::size_t... Part, class... Bodies>
FERMATA_SUSPEND ParallelResults<Bodies...> run_parts(std::index_sequence<Part...> /*parts*/,
                                                     Bodies&... bodies) {
  std::tuple<PartResult<Bodies>...> results;
  auto run_one = [&]([[maybe_unused]] std::size_t part) {
    ((part == Part ? detail::run_part(bodies, std::get<Part>(results)) : void()), ...);
  };
  detail::run_workers<true>(std::size_t{0}, sizeof...(Part), run_one);
  return ParallelResults<Bodies...>{
      detail::move_stored<OrUnit<BodyResult<Bodies>>>(*std::get<Part>(results))...};
}

}  // namespace detail

// Runs the bodies concurrently, and gives a tuple of their values, with a Unit for void. If one
// fails, the others are cancelled or never run.
template <class... Bodies>
FERMATA_SUSPEND detail::ParallelResults<Bodies...> parallel(Bodies&&... bodies) {
  return detail::run_parts(std::index_sequence_for<Bodies...>(), bodies...);
}

// Calls `function` concurrently for each integer in [first, last), or each element between two
// random-access iterators. If one call fails, the others are cancelled or never made.
template <class First, class Last, class F, class Index = std::common_type_t<First, Last>>
FERMATA_SUSPEND_TEMPLATE void parallel_for(First /*first*/, Last /*last*/, F&& /*function*/) {
  detail::declare_call<F, detail::ElementAt<Index>>();
  return abi::never<void>();
}

template <class First, class Last, class F, class Index = std::common_type_t<First, Last>>
abi::Step<void> parallel_for_fermata(abi::Call call, First first, Last last, F&& function) {
  const auto begin = static_cast<Index>(first);
  const auto end = static_cast<Index>(last);
  std::size_t count = 0;
  if constexpr (std::is_integral_v<Index>) {
    if (begin < end) count = static_cast<std::size_t>(end) - static_cast<std::size_t>(begin);
  } else {
    if (begin < end) count = static_cast<std::size_t>(end - begin);
  }
  return detail::run_workers_fermata<false>(call, begin, count, function);
}

}  // namespace fermata
