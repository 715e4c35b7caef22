// Places on a coroutine's own stack, which is a chain of segments that never move.
#pragma once

#include <fermata/abi/fatal.hpp>

#include <cstddef>

namespace fermata::abi {

using std::size_t;

// Every push is a whole number of words.
inline constexpr size_t word_size = sizeof(void*);

constexpr size_t whole_words(size_t size) { return (size + word_size - 1) / word_size * word_size; }

class Stack;
struct Segment;

// The members differ in size on purpose: GCC's vectoriser moves a pair of pointers through
// memory, a stall that triples the cost of a call.
struct Position {
  char* top;
  unsigned room;  // up to the end of the segment

  [[nodiscard]] FERMATA_INLINE Segment& segment() const {
    return *reinterpret_cast<Segment*>(top + room);
  }
  [[nodiscard]] FERMATA_INLINE Stack& stack() const;
  // Lets a processor with no unaligned access move whole words.
  [[nodiscard]] FERMATA_INLINE char* aligned_top() const {
    return static_cast<char*>(FERMATA_ASSUME_ALIGNED(top, word_size));
  }
  FERMATA_INLINE Position operator+(size_t size) const {
    return {top + size, room - static_cast<unsigned>(size)};
  }
  FERMATA_INLINE Position operator-(size_t size) const {
    return {top - size, room + static_cast<unsigned>(size)};
  }
};

// Stands right behind the bytes that it describes, so its address is also their limit.
struct Segment {
  [[nodiscard]] FERMATA_INLINE size_t capacity() const { return size; }
  [[nodiscard]] FERMATA_INLINE char* begin() const {
    return const_cast<char*>(reinterpret_cast<const char*>(this)) - size;
  }
  [[nodiscard]] FERMATA_INLINE Position bottom() const { return {begin(), size}; }

  // Where the stack stood when it went on in this segment.
  [[nodiscard]] FERMATA_INLINE Position previous() const { return {previous_top, previous_room}; }
  FERMATA_INLINE void set_previous(Position at) {
    previous_top = at.top;
    previous_room = at.room;
  }

  Stack* stack;
  Segment* next;
  char* previous_top;
  unsigned previous_room;
  unsigned size;
};

inline Stack& Position::stack() const { return *segment().stack; }

// For casts that also drop __restrict, which no named cast does.
using Address = void*;
using ConstAddress = const void*;

template <class T>
FERMATA_INLINE inline T load(const void* from) {
  T value;
  FERMATA_BUILTIN(memcpy)(Address(&value), from, sizeof(T));
  return value;
}

template <class T>
FERMATA_INLINE inline void store(void* to, const T& value) {
  FERMATA_BUILTIN(memcpy)(to, ConstAddress(&value), sizeof(T));
}

FERMATA_INLINE inline size_t used_in_segment(Position at) { return at.segment().size - at.room; }

FERMATA_COLD inline Position retreat_across_segments(Position at, size_t distance) noexcept {
  while (distance >= used_in_segment(at)) {
    distance -= used_in_segment(at);
    at = at.segment().previous();
  }
  return at - distance;
}

// Goes back within one frame. Distances count the bytes pushed, whichever segments hold them.
FERMATA_INLINE inline Position retreat(Position at, size_t distance) noexcept {
  if (FERMATA_HAS_HEAP && FERMATA_UNLIKELY(distance >= used_in_segment(at))) {
    return retreat_across_segments(at, distance);
  }
  return at - distance;
}

}  // namespace fermata::abi
