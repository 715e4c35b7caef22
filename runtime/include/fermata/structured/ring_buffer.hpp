// A first-in first-out buffer that grows as it fills, and shrinks on request.
#pragma once

#include <fermata/abi/config.hpp>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace fermata::detail {

// An operation that throws leaves the elements unchanged.
template <class Cell>
class RingBuffer {
  static_assert(std::is_nothrow_move_constructible_v<Cell>);

 public:
  RingBuffer() = default;
  RingBuffer(const RingBuffer&) = delete;
  RingBuffer& operator=(const RingBuffer&) = delete;
  ~RingBuffer() {
    while (size() != 0) pop_front();
    if (cells_ != nullptr) std::allocator<Cell>().deallocate(cells_, capacity_);
  }

  [[nodiscard]] std::size_t size() const noexcept { return end_ - begin_; }
  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }

  Cell& operator[](std::size_t index) noexcept { return *get_cell(begin_ + index); }

  void pop_front() noexcept { get_cell(begin_++)->~Cell(); }
  void pop_back() noexcept { get_cell(--end_)->~Cell(); }

  Cell extract_front() noexcept {
    Cell element(std::move(*get_cell(begin_)));
    pop_front();
    return element;
  }

  // Calls `make()` only once the memory for its result is allocated.
  template <class Make>
  FERMATA_INLINE void push_back(Make&& make) {
    grow_if_full();
    push_back_within_capacity(make);
  }

  void push_front(Cell&& element) {
    grow_if_full();
    ::new (static_cast<void*>(get_cell(--begin_))) Cell(std::move(element));
  }

  template <class Make>
  FERMATA_INLINE void push_back_within_capacity(Make&& make) {
    ::new (static_cast<void*>(get_cell(end_))) Cell(make());
    ++end_;
  }

  // shrink_if_sparse() has no effect at a size above this.
  [[nodiscard]] std::size_t get_shrink_threshold() const noexcept {
    return capacity_ > retained_count && capacity_ * sizeof(Cell) > retained_bytes ? capacity_ / 4
                                                                                   : 0;
  }

  void shrink_if_sparse() noexcept {
    const std::size_t threshold = get_shrink_threshold();
    if (FERMATA_LIKELY(threshold == 0 || size() > threshold)) return;
    try {
      resize(capacity_ / 2);
    } catch (const std::bad_alloc&) {
      // The larger buffer still works.
    }
  }

  void swap(RingBuffer& other) noexcept {
    std::swap(cells_, other.cells_);
    std::swap(capacity_, other.capacity_);
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
  }

 private:
  // A buffer within either limit never shrinks, so that filling it again allocates nothing.
  static constexpr std::size_t retained_count = 64;
  static constexpr std::size_t retained_bytes = 4096;

  Cell* get_cell(std::size_t position) noexcept { return cells_ + (position & (capacity_ - 1)); }

  FERMATA_INLINE void grow_if_full() {
    if (FERMATA_UNLIKELY(size() == capacity_)) resize(capacity_ != 0 ? capacity_ * 2 : 1);
  }

  FERMATA_COLD void resize(std::size_t capacity) {
    RingBuffer resized;
    resized.cells_ = std::allocator<Cell>().allocate(capacity);
    resized.capacity_ = capacity;
    for (; size() != 0; pop_front()) {
      ::new (static_cast<void*>(resized.get_cell(resized.end_++)))
          Cell(std::move(*get_cell(begin_)));
    }
    swap(resized);
  }

  Cell* cells_ = nullptr;
  std::size_t capacity_ = 0;  // a power of two
  std::size_t begin_ = 0;     // these two are taken modulo the capacity
  std::size_t end_ = 0;
};

}  // namespace fermata::detail
