// The further segments of a stack that may grow. Nothing else of a call uses the heap.
#pragma once

#include <fermata/abi/stack.hpp>

#include <new>

namespace fermata::abi {

inline void release_segments_after(Segment& last) noexcept {
  while (last.next != nullptr) {
    const Segment* const released = last.next;
    last.next = released->next;
    ::operator delete(released->begin());
  }
}

// This segment stays as a spare, so that a loop at a boundary does not allocate on every turn.
inline Progress leave_segment(char* top, unsigned room, Walk& walk, Request request) {
  Segment& segment = Position{top, room}.segment();
  if (request != Request::describe) release_segments_after(segment);
  return walk.go_to(segment.previous(), request);
}

FERMATA_COLD inline void release_surplus_segments(Segment& spare) noexcept {
  constexpr size_t retained_bytes = size_t{16} * 1024;
  Segment* last = &spare;
  size_t total_bytes = spare.capacity();
  while (last->next != nullptr && (total_bytes += last->next->capacity()) <= retained_bytes) {
    last = last->next;
  }
  release_segments_after(*last);
}

// For a stack that has just suspended. Calls that return without suspending release no segment.
// The one after the leaf's always stays, because the record of the wait may be in it.
FERMATA_INLINE inline void trim_segments(Stack& stack) noexcept {
  if constexpr (FERMATA_HAS_HEAP) {
    Segment* const spare = stack.leaf().segment().next;
    if (FERMATA_UNLIKELY(spare != nullptr && spare->next != nullptr))
      release_surplus_segments(*spare);
  }
}

inline Position grow_on_heap(Position from, size_t size, Push push) {
  constexpr size_t smallest = 256;
  constexpr size_t largest_doubled = size_t{64} * 1024;
  if (push == Push::frame) size += link_size;
  Segment& current = from.segment();
  if (current.next == nullptr || current.next->capacity() < size) {
    release_segments_after(current);
    size_t capacity = current.capacity() * 2;
    if (capacity < smallest) capacity = smallest;
    if (capacity > largest_doubled) capacity = largest_doubled;
    if (capacity < size) capacity = size;
    char* const bytes = static_cast<char*>(::operator new(capacity + sizeof(Segment)));
    current.next = ::new (bytes + capacity)
        Segment{current.stack, nullptr, nullptr, 0, static_cast<unsigned>(capacity)};
  }
  current.next->set_previous(from);
  if (push == Push::slot) return current.next->bottom();
  const Position call = current.next->bottom() + link_size;
  store(result_address_cell(call), load<void*>(result_address_cell(from)));
  store<Resume>(resume_cell(call), leave_segment);
  return call;
}

// For the stacks that lie in objects of the user's, and so must also work with no heap.
inline constexpr Grow grow_if_possible = FERMATA_HAS_HEAP ? grow_on_heap : nullptr;

inline void release_if_grown(Stack& stack) noexcept {
  if constexpr (FERMATA_HAS_HEAP) release_segments_after(stack.first_segment());
}

// A stack with its first segment.
template <size_t Capacity>
struct InlineStack {
  static_assert(Capacity % word_size == 0 && Capacity >= Stack::root_size);
  static constexpr Stack::Operations operations{grow_if_possible};

  InlineStack() noexcept {}  // NOLINT(modernize-use-equals-default): must not zero the bytes
  ~InlineStack() { release_if_grown(stack); }

  alignas(word_size) char bytes[Capacity];
  Stack stack{Capacity, operations};
};

}  // namespace fermata::abi
