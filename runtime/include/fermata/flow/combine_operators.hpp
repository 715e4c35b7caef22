// The operators that make one flow from several.
#pragma once

#include <fermata/flow/pipe.hpp>
#include <fermata/structured/clauses.hpp>
#include <fermata/structured/semaphore.hpp>

#include <stdexcept>

namespace fermata::detail {

// NOLINTBEGIN(performance-unnecessary-value-param)

// Ends as soon as either pipe does.
template <class Left, class Right, class Sink>
FERMATA_SUSPEND void zip_pipes(Pipe<Left>& left_pipe, Pipe<Right>& right_pipe, Sink sink) {
  const auto handle_left = [&](std::optional<Left> left) {
    if (!left) left_pipe.join();
    std::optional<Right> right = left ? right_pipe.receive() : std::nullopt;
    if (right) sink(std::move(*left), std::move(*right));
    return right.has_value();
  };
  const auto handle_right = [&](std::optional<Right> right) {
    if (!right) right_pipe.join();
    std::optional<Left> left = right ? left_pipe.receive() : std::nullopt;
    if (left) sink(std::move(*left), std::move(*right));
    return left.has_value();
  };
  while (fermata::select(fermata::on_receive(left_pipe.channel, handle_left),
                         fermata::on_receive(right_pipe.channel, handle_right))) {
  }
}

// Collects `make_inner(element)` for each element into `output`, at most `concurrency` at a time.
template <class Flow, class F, class T>
FERMATA_SUSPEND void merge_into(const Flow& upstream, F& make_inner, std::size_t concurrency,
                                const Channel<T>& output) {
  if (concurrency == 0) throw std::invalid_argument("the concurrency must be at least 1");
  Semaphore semaphore(concurrency);
  fermata::coroutine_scope([&](Scope& scope) {
    upstream.collect_unchecked([&](PassedAs<ElementOf<Flow>> value) {
      auto next = make_inner(std::move(value));
      Semaphore::Permit permit = semaphore.acquire();
      scope.launch([&output, inner = std::move(next), owned_permit = std::move(permit)] {
        detail::send_all(inner, output);
      });
    });
  });
}

template <class T, class Source>
class CombineOperators : public OperatorFamily<T, Source, CombineOperators<T, Source>> {
 public:
  // Emits `function(a, b)` for each pair, until either flow ends.
  template <class Other, class F, class U = ElementOf<Other>>
  auto zip(Other other, F function) const {
    using R = DecayedResult<F, T, U>;
    constexpr bool is_valid = is_valid_element<R>;
    static_assert(is_valid,
                  "zip expects a callable that takes an element of each flow and returns a "
                  "value");
    return detail::make_flow_with<R, Takes<T, U>, is_valid>(
        std::move(function),
        [left = this->get_flow(), right = std::move(other)](auto& convert, auto& sink) {
          detail::with_pipe<T>(0, {}, detail::make_producer(left), [&](Pipe<T>& left_pipe) {
            detail::with_pipe<U>(0, {}, detail::make_producer(right), [&](Pipe<U>& right_pipe) {
              detail::zip_pipes(left_pipe, right_pipe, [&](PassedAs<T> a, PassedAs<U> b) {
                sink(R(convert(std::move(a), std::move(b))));
              });
            });
          });
        });
  }

  // Emits `function(a, b)` of the latest of each, whenever either emits.
  template <class Other, class F, class U = ElementOf<Other>>
  auto combine(const Other& other, F function) const {
    using R = DecayedResult<F, const T&, const U&>;
    constexpr bool is_valid = is_valid_element<R>;
    static_assert(is_valid,
                  "combine expects a callable that takes a const element of each flow and "
                  "returns a value");
    using Update = std::pair<std::optional<T>, std::optional<U>>;
    auto left = this->get_flow().map(
        [](PassedAs<T> value) { return Update(std::move(value), std::nullopt); });
    auto right =
        other.map([](PassedAs<U> value) { return Update(std::nullopt, std::move(value)); });
    return detail::make_flow_with<R, Takes<const T&, const U&>, is_valid>(
        std::move(function), [updates = left.merge(right)](auto& convert, auto& sink) {
          Update latest;
          updates.collect_unchecked([&](Update update) {
            if (update.first) latest.first.emplace(std::move(*update.first));
            if (update.second) latest.second.emplace(std::move(*update.second));
            if (!latest.first || !latest.second) return;
            sink(R(convert(std::as_const(*latest.first), std::as_const(*latest.second))));
          });
        });
  }

  template <class Other>
  auto merge(Other other) const {
    constexpr bool is_valid = std::is_same_v<ElementOf<Other>, T>;
    static_assert(is_valid, "merge expects a flow with the same element type");
    return detail::make_flow<T>([left = this->get_flow(), right = std::move(other)](auto& sink) {
      detail::collect_piped<T>(
          default_buffer_capacity, {}, sink, [&left, &right](Scope& scope, Channel<T>& output) {
            scope.launch([&left, &output] { detail::send_all(left, output); });
            scope.launch([&right, &output] { detail::send_all(right, output); });
          });
    });
  }

  template <class F, class U = InnerElement<F, T>>
  auto flat_map_concat(F function) const {
    constexpr bool is_valid = is_valid_element<U>;
    static_assert(is_valid,
                  "flat_map_concat expects a callable that takes an element and returns a flow");
    return detail::make_flow_with<U, Takes<T>, is_valid>(
        std::move(function), [upstream = this->get_flow()](auto& make_inner, auto& sink) {
          upstream.collect_unchecked(
              [&](PassedAs<T> value) { make_inner(std::move(value)).collect(sink); });
        });
  }

  template <class F, class U = InnerElement<F, T>>
  auto flat_map_merge(F function, std::size_t concurrency = 16) const {
    constexpr bool is_valid = is_valid_element<U>;
    static_assert(is_valid,
                  "flat_map_merge expects a callable that takes an element and returns a flow");
    return detail::make_flow_with<U, Takes<T>, is_valid>(
        std::move(function),
        [upstream = this->get_flow(), concurrency](auto& make_inner, auto& sink) {
          detail::collect_piped<U>(default_buffer_capacity, {}, sink,
                                   [&](Scope& /*scope*/, Channel<U>& output) {
                                     detail::merge_into(upstream, make_inner, concurrency, output);
                                   });
        });
  }

  template <class F, class U = InnerElement<F, T>>
  auto flat_map_latest(F function) const {
    constexpr bool is_valid = is_valid_element<U>;
    static_assert(is_valid,
                  "flat_map_latest expects a callable that takes an element and returns a flow");
    return detail::make_flow_with<U, Takes<T>, is_valid>(
        std::move(function), [upstream = this->get_flow()](auto& make_inner, auto& sink) {
          detail::collect_piped<U>(default_buffer_capacity, {}, sink,
                                   [&](Scope& /*scope*/, Channel<U>& output) {
                                     upstream.collect_latest([&](PassedAs<T> value) {
                                       detail::send_all(make_inner(std::move(value)), output);
                                     });
                                   });
        });
  }
};

// NOLINTEND(performance-unnecessary-value-param)

}  // namespace fermata::detail
