// The operators that turn each element into zero or more others.
#pragma once

#include <fermata/flow/source.hpp>

#include <optional>
#include <stdexcept>
#include <vector>

namespace fermata::detail {

// Elements are passed by value, whatever a callable does with them.
// NOLINTBEGIN(performance-unnecessary-value-param)
template <class T, class Source>
class TransformOperators : public OperatorFamily<T, Source, TransformOperators<T, Source>> {
 public:
  template <class F>
  auto map(F function) const {
    using U = DecayedResult<F, T>;
    constexpr bool is_valid = is_valid_element<U>;
    static_assert(is_valid, "map expects a callable that takes an element and returns a value");
    return detail::make_flow_with<U, Takes<T>, is_valid>(
        std::move(function), [upstream = this->get_flow()](auto& convert, auto& sink) {
          upstream.collect_unchecked(
              [&](PassedAs<T> value) FERMATA_ALWAYS_INLINE { sink(U(convert(std::move(value)))); });
        });
  }

  template <class F>
  auto filter(F predicate) const {
    constexpr bool is_valid = is_predicate<F&, const T&>;
    static_assert(is_valid,
                  "filter expects a callable that takes a const element and returns bool");
    return detail::make_flow_with<T, Takes<const T&>, is_valid>(
        std::move(predicate), [upstream = this->get_flow()](auto& accepts, auto& sink) {
          upstream.collect_unchecked([&](PassedAs<T> value) FERMATA_ALWAYS_INLINE {
            if (accepts(std::as_const(value))) sink(std::move(value));
          });
        });
  }

  // `function(T, send)` emits any number of Us.
  template <class U = T, class F>
  auto transform(F function) const {
    using Signature = TakesEmitter<U, T>;
    constexpr bool is_valid = may_accept<F, Signature, U>;
    static_assert(is_valid,
                  "transform expects a callable that takes an element, and auto& or Emit<U>&");
    return detail::make_flow_with<U, Signature, is_valid>(
        std::move(function), [upstream = this->get_flow()](auto& body, auto& sink) {
          upstream.collect_unchecked([&](PassedAs<T> value) {
            detail::call_with_emitter<U>(sink, body, std::move(value));
          });
        });
  }

  template <class F>
  auto on_each(F action) const {
    constexpr bool is_valid = is_callable<F&, const T&>;
    static_assert(is_valid, "on_each expects a callable that takes a const element");
    return detail::make_flow_with<T, Takes<const T&>, is_valid>(
        std::move(action), [upstream = this->get_flow()](auto& observe, auto& sink) {
          upstream.collect_unchecked([&](PassedAs<T> value) FERMATA_ALWAYS_INLINE {
            observe(std::as_const(value));
            sink(std::move(value));
          });
        });
  }

  // Emits `initial`, and then each result of `function(accumulated, element)`.
  template <class U, class F>
  auto scan(U initial, F function) const {
    constexpr bool is_valid = std::is_assignable_v<U&, ResultOrVoid<F&, U, T>>;
    static_assert(is_valid,
                  "scan expects a callable that takes the accumulated value and an element, and "
                  "returns the next accumulated value");
    return detail::make_flow_with<U, Takes<U, T>, is_valid>(
        std::move(function),
        [upstream = this->get_flow(), start = std::move(initial)](auto& accumulate, auto& sink) {
          U accumulated = start;
          sink(U(accumulated));
          upstream.collect_unchecked([&](PassedAs<T> value) {
            accumulated = accumulate(std::move(accumulated), std::move(value));
            sink(U(accumulated));
          });
        });
  }

  // The last chunk may be shorter.
  [[nodiscard]] auto chunked(std::size_t size) const {
    if (size == 0) throw std::invalid_argument("the size of a chunk must be at least 1");
    return detail::make_flow<std::vector<T>>([upstream = this->get_flow(), size](auto& sink) {
      std::vector<T> chunk;
      upstream.collect_unchecked([&](PassedAs<T> value) {
        chunk.push_back(std::move(value));
        if (chunk.size() == size) sink(std::exchange(chunk, std::vector<T>()));
      });
      if (!chunk.empty()) sink(std::move(chunk));
    });
  }

  [[nodiscard]] auto distinct_until_changed() const {
    return detail::make_flow<T>([upstream = this->get_flow()](auto& sink) {
      std::optional<T> previous;
      upstream.collect_unchecked([&](PassedAs<T> value) {
        if (previous && *previous == value) return;
        previous.emplace(value);
        sink(std::move(value));
      });
    });
  }
};
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace fermata::detail
