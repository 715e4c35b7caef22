// Decides who continues a coroutine, and which of its continuations may still resume it.
//
// A resume can arrive while the suspending thread is still returning through the frames. That
// thread parks once they are written, the resumer publishes once the result is, and whichever
// comes second goes on. One atomic word holds:
//
//   parked      the frames are written and no thread runs them
//   issued      a Continuation was made for this suspension, and has not been resumed
//   claimed     a resumer has won, and is writing the result or has done so
//   resumed     the result was published before the coroutine parked
//   dispatched  with `resumed`: go on through the dispatcher
//   copies      how many Continuations of this generation exist
//   generation  moves on with each claim, which makes those Continuations stale
//   withdrawn   a part of the generation: some call was cancelled, and its resume may yet come
//
// All but the generation is zero while the coroutine runs. Parked, issued and no copies means
// that nobody can resume it: it is abandoned.
#pragma once

#include <fermata/base/atomic.hpp>

#include <cstdint>

namespace fermata::detail {

enum class Route : unsigned char { in_place, dispatcher };

class Handshake {
 public:
  using Generation = std::uint64_t;
  static constexpr Generation no_generation = 1;

  enum class Parking : unsigned char { parked, go_on_in_place, go_on_dispatched, abandoned };
  enum class Drop : unsigned char { counted, stale, abandoned };

  Handshake() noexcept : bits_(0) {}

  // For the thread that runs the coroutine.

  // Counts the first Continuation, before any other thread knows of this suspension.
  Generation issue_first() noexcept {
    const Bits generation = bits_.load();
    bits_.store(generation + issued + one_copy);
    return generation;
  }

  void request_dispatch() noexcept { low_.store(low_.load() + resumed + dispatched); }

  [[nodiscard]] bool is_untouched() const noexcept { return (low_.load() & flags) == 0; }
  [[nodiscard]] bool is_resumed() const noexcept { return (low_.load() & resumed) != 0; }
  void reset() noexcept { reset(low_.load()); }

  // After `Parking::parked` the coroutine belongs to its resumer, and may be gone already.
  FERMATA_INLINE Parking park() noexcept {
    Low bits = low_.load();
    if ((bits & resumed) == 0) {
      bits = low_.fetch_add(parked);
      if (FERMATA_LIKELY((bits & resumed) == 0 && !is_unreachable(bits))) return Parking::parked;
    }
    reset(bits);
    if ((bits & resumed) == 0) return Parking::abandoned;
    return (bits & dispatched) != 0 ? Parking::go_on_dispatched : Parking::go_on_in_place;
  }

  // For any thread.

  // Counts one more Continuation. Gives `no_generation` if the call has been resumed.
  Generation issue() noexcept {
    Bits bits = bits_.load();
    do {
      if ((bits & claimed) != 0) return no_generation;
    } while (!bits_.compare_exchange(bits, with_copy(bits) | issued));
    return generation_of(bits);
  }

  // False if the generation is stale, and the copy was not counted.
  bool copy(Generation generation) noexcept {
    Bits bits = bits_.load();
    do {
      if (generation_of(bits) != generation) return false;
    } while (!bits_.compare_exchange(bits, with_copy(bits)));
    return true;
  }

  // After `Drop::abandoned` the caller must write a failure and publish it.
  Drop drop(Generation generation) noexcept {
    Bits bits = bits_.load();
    do {
      if (generation_of(bits) != generation) return Drop::stale;
    } while (!bits_.compare_exchange(bits, bits - one_copy));
    const bool abandoned = (bits & parked) != 0 && is_unreachable(bits - one_copy);
    return abandoned ? Drop::abandoned : Drop::counted;
  }

  // True for exactly one caller, who must then write the result and publish it.
  bool claim(Generation generation) noexcept {
    return claim_unless(generation, [](Bits bits) { return (bits & claimed) != 0; });
  }

  // The same for a caller that holds no copy, and so must leave an abandoned call alone.
  bool claim_from_copies(Generation generation) noexcept {
    return claim_unless(generation, [](Bits bits) { return (bits & copies) == 0; });
  }

  // Takes a parked call from its Continuations for good. It then counts as running.
  bool withdraw_parked() noexcept {
    const auto is_waiting = [](Bits bits) { return (bits & parked) != 0 && (bits & copies) != 0; };
    const Bits before = bits_.update([&](Bits bits) {
      return is_waiting(bits) ? (generation_of(bits) + (2 * one_generation)) | withdrawn : bits;
    });
    if (is_waiting(before)) note_stale(before);
    return is_waiting(before);
  }

  // Whether a stale generation may be that of a withdrawn call, whose resume is no mistake. Only
  // a claim moves on by one.
  [[nodiscard]] bool may_be_withdrawn(Generation generation) const noexcept {
    const Generation current = generation_of(bits_.load());
    return (current & withdrawn) != 0 && current - generation > one_generation;
  }

  [[nodiscard]] bool is_parked_without_continuation() const noexcept {
    return (bits_.load() & flags) == parked;
  }

  [[nodiscard]] bool is_current(Generation generation) const noexcept {
    return generation_of(bits_.load()) == generation;
  }
  [[nodiscard]] bool is_parked() const noexcept { return (low_.load() & parked) != 0; }

  // For a caller with no Continuation. While none exists, there is nobody to compete with.
  FERMATA_INLINE bool claim_current() noexcept {
    const Bits bits = bits_.load();
    return FERMATA_UNLIKELY((bits & flags) != parked) ? claim(generation_of(bits)) : true;
  }

  // True if the caller must continue the coroutine. Otherwise the suspending thread will, and the
  // coroutine may be gone already.
  FERMATA_INLINE bool publish(Route route) noexcept {
    const Low bits = low_.load();
    if (FERMATA_UNLIKELY((bits & parked) == 0)) {
      const Low mark = route == Route::dispatcher ? resumed + dispatched : resumed;
      if ((low_.fetch_add(mark) & parked) == 0) return false;
    }
    reset(bits);
    return true;
  }

  // References keep the coroutine's memory. A stale copy is one, and must release it.

  void retain() noexcept { references_.fetch_add(one_reference); }
  void retain_unshared() noexcept { references_.store(references_.load() + one_reference); }

  // For a coroutine that has ended and keeps its memory.
  [[nodiscard]] bool is_referred_to() const noexcept {
    return references_.load() + (made_stale_ * one_reference) != own_reference;
  }

  // For a coroutine that has not started.
  [[nodiscard]] std::uint32_t get_reference_count() const noexcept {
    return references_.load() / one_reference;
  }

  // These are true for the caller that must free the memory.
  bool release() noexcept { return release(one_reference); }
  bool release_own() noexcept { return release(own_reference - (made_stale_ * one_reference)); }

 private:
  using Bits = std::uint64_t;

  // What leaves the generation alone needs only the half that a microcontroller moves at once.
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && defined(__ARMEL__)
  using Low = std::uint32_t;
#else
  using Low = Bits;
#endif

  static constexpr Bits parked = 1;
  static constexpr Bits issued = 2;
  static constexpr Bits claimed = 4;
  static constexpr Bits resumed = 8;
  static constexpr Bits dispatched = 16;
  static constexpr Bits one_copy = 32;
  static constexpr Bits one_generation = one_copy << 26U;
  static constexpr Bits withdrawn = Bits{1} << 63U;
  static constexpr Bits flags = one_copy - 1;
  static constexpr Bits copies = one_generation - one_copy;

  // Stale copies are released before release_own() counts them, so the count may wrap around. It
  // is odd until then, and cannot pass for zero.
  static constexpr std::uint32_t own_reference = 1;
  static constexpr std::uint32_t one_reference = 2;

  static Generation generation_of(Bits bits) noexcept { return bits & ~(copies | flags); }
  static bool is_unreachable(Bits bits) noexcept { return (bits & (issued | copies)) == issued; }

  static Bits with_copy(Bits bits) noexcept {
    if ((bits & copies) == copies) abi::fatal("a Continuation has more than 67,108,863 copies");
    return bits + one_copy;
  }

  void reset(Low bits) noexcept { low_.store(static_cast<Low>(generation_of(bits))); }

  template <class Refuses>
  bool claim_unless(Generation generation, Refuses refuses) noexcept {
    Bits bits = bits_.load();
    do {
      if (generation_of(bits) != generation || refuses(bits)) return false;
    } while (
        !bits_.compare_exchange(bits, generation + one_generation + claimed + (bits & parked)));
    note_stale(bits);
    return true;
  }

  void note_stale(Bits bits) noexcept {
    made_stale_ += static_cast<std::uint32_t>((bits & copies) / one_copy);
  }

  bool release(std::uint32_t count) noexcept {
    return references_.load() == count || references_.fetch_sub(count) == count;
  }

  union {
    Atomic<Bits> bits_;
    Atomic<Low> low_;
  };
  Atomic<std::uint32_t> references_{own_reference};
  std::uint32_t made_stale_ = 0;  // only the winner of a claim writes it
};

}  // namespace fermata::detail
