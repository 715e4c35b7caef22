// The timers of `delay`, `with_timeout` and `on_timeout` on a ManualLoop, which follow its clock.
#pragma once

#include <fermata/base/poller.hpp>
#include <fermata/platform/timers.hpp>

#include <algorithm>

namespace fermata::detail {

class PolledTimers final : public Timers, public Poller::Guest {
 public:
  // For the loop's own thread.
  static PolledTimers& of(Poller& loop) {
    if (loop.guest == nullptr) loop.guest = new PolledTimers(loop);
    return static_cast<PolledTimers&>(*loop.guest);
  }

  // Rounds up. More than `longest_wait` if the loop's clock cannot measure it at once.
  static Ticks to_ticks(const Poller& loop, nanoseconds duration) noexcept {
    const auto count = static_cast<std::uint64_t>(duration.count());
    if (count / second > longest_wait) return Poller::forever;
    const std::uint64_t ticks = (count / second * loop.ticks_per_second) +
                                (((count % second * loop.ticks_per_second) + second - 1) / second);
    return ticks <= longest_wait ? static_cast<Ticks>(ticks) : Poller::forever;
  }

 private:
  static constexpr std::uint64_t second = 1'000'000'000;

  explicit PolledTimers(Poller& loop) noexcept : loop_(loop), read_at_(loop.now()) {}

  // While a timer runs, the loop wakes often enough to see each wrap of the clock.
  [[nodiscard]] nanoseconds now() const noexcept override {
    const Ticks time = loop_.now();
    elapsed_ += time - std::exchange(read_at_, time);
    const Ticks rate = loop_.ticks_per_second;
    return nanoseconds((elapsed_ / rate * second) + (elapsed_ % rate * second / rate));
  }

  [[nodiscard]] bool has_reached(nanoseconds time) const noexcept override {
    return loop_.is_polled_by_current_thread() && now() >= time;
  }

  Ticks look(bool ends_waits) noexcept override {
    const nanoseconds time = now();
    if (ends_waits) expire_until(time);
    const nanoseconds deadline = next_deadline();
    if (deadline == never) return Poller::forever;
    return deadline <= time ? 0 : std::min(to_ticks(loop_, deadline - time), longest_wait);
  }

  bool abandon() noexcept override {
    const bool had_timer = next_deadline() != never;
    abandon_all();
    return had_timer;
  }

  void deadline_came_closer() noexcept override {}

  Poller& loop_;
  mutable Ticks read_at_;
  mutable std::uint64_t elapsed_ = 0;
};

}  // namespace fermata::detail
