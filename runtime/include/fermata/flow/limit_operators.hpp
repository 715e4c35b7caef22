// The operators that keep a prefix or a suffix of a flow.
#pragma once

#include <fermata/flow/source.hpp>

namespace fermata::detail {

// NOLINTBEGIN(performance-unnecessary-value-param)

// Stops the flow, by throwing Cancelled through it, once `predicate` is false.
template <class Flow, class Predicate>
FERMATA_SUSPEND void collect_while(const Flow& flow, Predicate predicate) {
  bool is_stopped = false;
  try {
    flow.collect_unchecked([&](PassedAs<ElementOf<Flow>> value) {
      if (!is_stopped && predicate(std::move(value))) return;
      is_stopped = true;
      throw_cancelled();
    });
  } catch (const Cancelled&) {
    if (!is_stopped) throw;
  }
}

template <class T, class Source>
class LimitOperators : public OperatorFamily<T, Source, LimitOperators<T, Source>> {
 public:
  // These two stop the upstream flow as cancellation would, so its destructors run.
  [[nodiscard]] auto take(std::size_t count) const {
    return detail::make_flow<T>([upstream = this->get_flow(), count](auto& sink) {
      std::size_t remaining_count = count;
      if (remaining_count == 0) return;
      detail::collect_while(upstream, [&](PassedAs<T> value) {
        sink(std::move(value));
        return --remaining_count != 0;
      });
    });
  }

  template <class F>
  auto take_while(F predicate) const {
    constexpr bool is_valid = is_predicate<F&, const T&>;
    static_assert(is_valid,
                  "take_while expects a callable that takes a const element and returns bool");
    return detail::make_flow_with<T, Takes<const T&>, is_valid>(
        std::move(predicate), [upstream = this->get_flow()](auto& accepts, auto& sink) {
          detail::collect_while(upstream, [&](PassedAs<T> value) {
            if (!accepts(std::as_const(value))) return false;
            sink(std::move(value));
            return true;
          });
        });
  }

  [[nodiscard]] auto drop(std::size_t count) const {
    return detail::make_flow<T>([upstream = this->get_flow(), count](auto& sink) {
      std::size_t remaining_count = count;
      upstream.collect_unchecked([&](PassedAs<T> value) {
        if (remaining_count == 0) {
          sink(std::move(value));
        } else {
          --remaining_count;
        }
      });
    });
  }
};

// NOLINTEND(performance-unnecessary-value-param)

}  // namespace fermata::detail
