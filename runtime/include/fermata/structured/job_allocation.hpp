// The one allocation that holds a job: first segment, state, value and body.
#pragma once

#include <fermata/abi/invoke.hpp>
#include <fermata/base/callable_traits.hpp>
#include <fermata/base/declaration.hpp>
#include <fermata/base/returned.hpp>
#include <fermata/structured/job_memory.hpp>
#include <fermata/structured/job_state.hpp>

#include <algorithm>

namespace fermata {

class Scope;

namespace detail {

template <class Body>
inline constexpr bool takes_scope = std::is_invocable_v<Body&, Scope&>;

template <class Body>
using BodyResult =
    std::remove_cv_t<typename std::conditional_t<takes_scope<Body>, InvocationResult<Body&, Scope&>,
                                                 InvocationResult<Body&>>::type>;

// The callers skip a body that fails this, so that it is the only error.
template <class Body>
FERMATA_INLINE constexpr void require_body() noexcept {
  static_assert(std::disjunction_v<IsCallable<Body&, Scope&>, IsCallable<Body&>>,
                "a job or a scope expects a callable that takes fermata::Scope& or nothing");
}

// The body of a declared signature whose lowered overload runs these as jobs.
template <class T, class... Bodies>
T never_run() {
  const auto declare = [](auto* body) {
    using Body = std::remove_pointer_t<decltype(body)>;
    require_body<Body>();
    if constexpr (takes_scope<Body>) {
      declare_call<Body, Scope&>();
    } else if constexpr (is_callable<Body&>) {
      declare_call<Body>();
    }
  };
  (declare(std::add_pointer_t<Bodies>{}), ...);
  return abi::never<T>();
}

struct NoScope {
  explicit NoScope(JobState& /*job*/) noexcept {}
};

// How large the first segment is for one type of body. It grows when a job has needed a second.
class FirstSegmentSize {
 public:
  constexpr explicit FirstSegmentSize(std::size_t initial) noexcept : size_(initial) {}

  [[nodiscard]] std::size_t aligned_to(std::size_t alignment) const noexcept {
    return (size_.load() + alignment - 1) / alignment * alignment;
  }

  FERMATA_INLINE void learn_from(const abi::Segment& first) noexcept {
    constexpr std::size_t max_size = 1024;
    if (FERMATA_UNLIKELY(first.next != nullptr) && first.capacity() >= size_.load()) {
      size_.store(std::min(abi::whole_words(first.capacity() * 3 / 2), max_size));
    }
  }

 private:
  Atomic<std::size_t> size_;
};

// Frees the memory of a job, unless `bytes` is null by then.
struct JobBlock {
  FERMATA_INLINE static char* allocate(std::size_t size, std::size_t alignment) {
    return static_cast<char*>(alignment > __STDCPP_DEFAULT_NEW_ALIGNMENT__
                                  ? ::operator new(size, std::align_val_t{alignment})
                                  : JobMemory::allocate(size));
  }

  FERMATA_INLINE ~JobBlock() {
    if (bytes == nullptr) return;
    if (alignment > __STDCPP_DEFAULT_NEW_ALIGNMENT__) {
      ::operator delete(bytes, std::align_val_t{alignment});
    } else {
      JobMemory::deallocate(bytes, size);
    }
  }

  char* bytes;
  std::size_t size;
  std::size_t alignment;
};

// `Header` derives from Returning<T, JobState>, and says what follows the job's end:
//
//   static constexpr bool keeps_value;             // whether it takes over the value of a success
//   Coroutine* finished(bool succeeded) noexcept;  // calls complete(); gives the caller, if any
template <class Header, class Body>
class JobAllocation final : public Header {
  static_assert(!std::is_polymorphic_v<Header>, "a job must directly follow its first segment");

 public:
  template <class Argument, class... HeaderArguments>
  FERMATA_INLINE static Header& make(Argument&& body, HeaderArguments&&... arguments) {
    require_body<Body>();
    const std::size_t capacity = first_segment_size.aligned_to(alignof(JobAllocation));
    const std::size_t size = capacity + sizeof(JobAllocation);
    JobBlock block{JobBlock::allocate(size, alignof(JobAllocation)), size, alignof(JobAllocation)};
    auto* const job = ::new (block.bytes + capacity) JobAllocation(
        capacity, static_cast<Argument&&>(body), static_cast<HeaderArguments&&>(arguments)...);
    block.bytes = nullptr;
    return *job;
  }

 private:
  using ScopeIfTaken = std::conditional_t<takes_scope<Body>, Scope, NoScope>;

  template <class Argument, class... HeaderArguments>
  FERMATA_INLINE JobAllocation(std::size_t capacity, Argument&& body,
                               HeaderArguments&&... arguments)
      : Header(capacity, table, static_cast<HeaderArguments&&>(arguments)...),
        owned_(static_cast<Argument&&>(body), *this) {}
  ~JobAllocation() {}  // NOLINT(modernize-use-equals-default): the union is empty by now

  FERMATA_INLINE auto invoke_body() {
    if constexpr (takes_scope<Body>) {
      return abi::invoke(this->root_call(), owned_.body, static_cast<ScopeIfTaken&>(owned_));
    } else if constexpr (is_callable<Body&>) {
      return abi::invoke(this->root_call(), owned_.body);
    } else {
      return abi::Step<void>{};
    }
  }

  static bool call_body(Coroutine& coroutine) noexcept {
    auto& self = static_cast<JobAllocation&>(coroutine);
    if (self.skips_body()) return true;
    try {
      if (self.end_call(self.invoke_body())) return true;
      first_segment_size.learn_from(self.first_segment());  // it may never end
      return false;
    } catch (...) {
      return self.fail_call();
    }
  }

  static Coroutine* conclude(JobState& job, JobState::Outcome outcome) noexcept {
    auto& self = static_cast<JobAllocation&>(job);
    first_segment_size.learn_from(self.first_segment());
    const bool succeeded = outcome == JobState::Outcome::succeeded;
    if (succeeded ? !Header::keeps_value : outcome == JobState::Outcome::child_failed)
      self.destroy_value();
    self.owned_.~Owned();
    return self.finished(succeeded);
  }

  static void deallocate(Coroutine& coroutine) noexcept {
    auto& self = static_cast<JobAllocation&>(coroutine);
    const abi::Segment& first = self.first_segment();
    const JobBlock block{first.begin(), first.capacity() + sizeof(self), alignof(JobAllocation)};
    self.~JobAllocation();
  }

  static constexpr JobState::Operations table{
      {call_body, Header::body_ended, deallocate, true},
      conclude,
      takes_scope<Body>,
      Header::keeps_value && !abi::in_register<typename Header::Value>};
  static inline FirstSegmentSize first_segment_size{Header::first_capacity};

  // Both last until the job's children have ended.
  struct Owned : ScopeIfTaken {
    template <class Argument>
    Owned(Argument&& from, JobState& job)
        : ScopeIfTaken(job), body(static_cast<Argument&&>(from)) {}
    Body body;
  };
  union {
    Owned owned_;
  };
};

}  // namespace detail

}  // namespace fermata
