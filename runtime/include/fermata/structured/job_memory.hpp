// Keeps the memory of ended jobs for the next ones, while a thread works for a dispatcher.
#pragma once

#include <fermata/abi/process_state.hpp>

#include <cstddef>
#include <new>
#include <utility>

namespace fermata::detail {

// Each block comes from `operator new`, so any thread may free it.
class JobMemory {
 public:
  // Serves the calling thread until it is destroyed, unless another one does already.
  JobMemory() noexcept {
    if (*current == nullptr) *current = this;
  }
  JobMemory(const JobMemory&) = delete;
  JobMemory& operator=(const JobMemory&) = delete;
  ~JobMemory() {
    if (*current == this) *current = nullptr;
    if (kept_bytes_ == 0) return;
    for (Block* block : blocks_) {
      while (block != nullptr) ::operator delete(std::exchange(block, block->next));
    }
  }

  FERMATA_INLINE static void* allocate(std::size_t size) {
    JobMemory* const memory = *current;
    const std::size_t index = size_class(size);
    if (memory == nullptr || index >= classes || memory->blocks_[index] == nullptr) {
      return ::operator new(index * granule);
    }
    memory->kept_bytes_ -= index * granule;
    return std::exchange(memory->blocks_[index], memory->blocks_[index]->next);
  }

  FERMATA_INLINE static void deallocate(void* block, std::size_t size) noexcept {
    JobMemory* const memory = *current;
    const std::size_t index = size_class(size);
    if (memory == nullptr || index >= classes || memory->kept_bytes_ + size > max_kept_bytes) {
      return ::operator delete(block);
    }
    memory->kept_bytes_ += index * granule;
    memory->blocks_[index] = ::new (block) Block{memory->blocks_[index]};
  }

 private:
  struct Block {
    Block* next;
  };

  static constexpr std::size_t granule = 8;
  static constexpr std::size_t classes = 192;

  // A kept block would hide a use after its job's end from AddressSanitizer.
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t max_kept_bytes = 0;
#else
  static constexpr std::size_t max_kept_bytes = std::size_t{1} << 20U;
#endif

  static constexpr std::size_t size_class(std::size_t size) {
    return (size + granule - 1) / granule;
  }

  static constexpr abi::SharedVariable<JobMemory*, abi::ThreadSlot::job_memory> current{};

  std::size_t kept_bytes_ = 0;
  Block* blocks_[classes] = {};
};

}  // namespace fermata::detail
