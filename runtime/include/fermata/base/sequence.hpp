// Generators: lazy input ranges whose elements a suspend function yields.
#pragma once

#include <fermata/abi/invoke.hpp>
#include <fermata/abi/reentry.hpp>
#include <fermata/base/stack_demand.hpp>
#include <fermata/base/start.hpp>
#include <fermata/base/yield.hpp>

// <iterator> brings in the streams' buffers and <string>.
#if __has_include(<bits/stl_iterator_base_types.h>)
#include <bits/stl_iterator_base_types.h>
#else
#include <iterator>
#endif

namespace fermata {

// The end is the iterator that is made by default.
template <class T, class Source>
class SequenceIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = std::remove_cv_t<std::remove_reference_t<T>>;
  using difference_type = std::ptrdiff_t;
  using reference = std::conditional_t<std::is_reference_v<T>, T, T&>;
  using pointer = std::add_pointer_t<T>;

  SequenceIterator() = default;
  explicit SequenceIterator(Source& generator) noexcept
      : generator_(generator.has_element() ? &generator : nullptr) {}

  // The element lasts until the next increment, and may be moved from.
  reference operator*() const noexcept { return static_cast<reference>(*operator->()); }
  pointer operator->() const noexcept { return static_cast<pointer>(generator_->element()); }

  FERMATA_INLINE SequenceIterator& operator++() {
    Source* const generator = generator_;
    generator_ = nullptr;
    generator->advance();
    if (generator->has_element()) generator_ = generator;
    return *this;
  }

  // For `*iterator++`, which gives the earlier element.
  auto operator++(int) {
    if constexpr (std::is_reference_v<T>) {
      ++*this;
    } else {
      std::optional<value_type> earlier(std::in_place, std::move(**this));
      ++*this;
      return earlier;
    }
  }

  friend bool operator==(SequenceIterator left, SequenceIterator right) noexcept {
    return left.generator_ == right.generator_;
  }
  friend bool operator!=(SequenceIterator left, SequenceIterator right) noexcept {
    return !(left == right);
  }

 private:
  Source* generator_ = nullptr;
};

template <class T>
class Sequence;

// What `sequence` gives. It holds the body and its stack, and allocates only if the body's calls
// outgrow that. So it cannot be moved between the first `begin()` and the body's end.
template <class T, class Body, std::size_t Capacity>
class InlineSequence {
  using Iterator = SequenceIterator<T, InlineSequence>;

 public:
  explicit InlineSequence(Body body) : body_(std::move(body)) {}

  InlineSequence(InlineSequence&& other) noexcept(std::is_nothrow_move_constructible_v<Body>)
      : body_(std::move(other.body_)), spent_(std::exchange(other.spent_, true)) {
    if (other.run_ && other.run_->has_element()) {
      abi::fatal("a sequence was moved while it was half read; convert it to a Sequence first");
    }
  }

  // A closure cannot be assigned, but C++20's views want a range that can.
  InlineSequence& operator=(InlineSequence&& other) noexcept {
    if (this == &other) return *this;
    this->~InlineSequence();
    ::new (static_cast<void*>(this)) InlineSequence(std::move(other));
    return *this;
  }

  // Runs the body up to its first yield. A later call gives the element that the body has reached.
  FERMATA_INLINE Iterator begin() { return start() != nullptr ? Iterator(*this) : end(); }
  [[nodiscard]] Iterator end() const noexcept { return {}; }

  // For Yield::all.
  abi::Step<void> run_body(abi::Call call, Yield<T>& yield) {
    if (std::exchange(spent_, true)) abi::fatal("yield.all needs a sequence that was not begun");
    return abi::invoke(call, body_, yield);
  }

 private:
  friend Iterator;
  friend Sequence<T>;

  static_assert(std::is_void_v<std::invoke_result_t<Body&, Yield<T>&>>,
                "the body of a sequence returns nothing");

  using Segment =
      detail::FirstSegment<Yield<T>, abi::whole_words(Capacity) + abi::Stack::root_size>;

  class Run final : public Segment, public Yield<T> {
   public:
    explicit Run(Body& body) noexcept : Yield<T>(sizeof(Segment), table), body_(body) {}
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run() {
      this->drop();
      abi::release_if_grown(*this);
    }

   private:
    static bool call_body(detail::Coroutine& coroutine) noexcept {
      auto& self = static_cast<Run&>(coroutine);
      return self.attempt_call([&] {
        return abi::invoke({self.root(nullptr), abi::tail}, self.body_,
                           static_cast<Yield<T>&>(self));
      });
    }

    static constexpr detail::Coroutine::Operations table{call_body, nullptr, nullptr, false,
                                                         abi::grow_if_possible};

    Body& body_;
  };

  // Null if the body has run elsewhere.
  Run* start() {
    if (!std::exchange(spent_, true)) run_.emplace(body_).begin();
    return run_ ? &*run_ : nullptr;
  }

  [[nodiscard]] FERMATA_INLINE bool has_element() const noexcept { return run_->has_element(); }
  [[nodiscard]] FERMATA_INLINE void* element() noexcept { return run_->element(); }

  FERMATA_INLINE void advance() {
    Run& run = *run_;
    if constexpr (abi::is_reentrant<Body, Yield<T>&>) {
      // The stack knows both, but said here they are constants to the compiler.
      const abi::Position bottom{run.bytes, sizeof(Segment)};
      run.first_segment().stack = &run;
      run.advance([&]() FERMATA_INLINE {
        const abi::Again again{bottom + abi::Stack::root_size, run.leaf()};
        return !body_.operator_call_fermata(again, static_cast<Yield<T>&>(run)).is_suspended();
      });
    } else {
      run.advance();
    }
  }

  Body body_;
  bool spent_ = false;
  std::optional<Run> run_;
};

// Any sequence of T, in one allocation. It can be moved at any time. One that was made by default,
// or moved from, has no elements.
template <class T>
class Sequence {
  class Target;
  using Iterator = SequenceIterator<T, Target>;

 public:
  Sequence() = default;

  template <class Body, std::size_t Capacity>
  Sequence(InlineSequence<T, Body, Capacity>&& from)
      : target_(new Holder<InlineSequence<T, Body, Capacity>>(std::move(from))) {}

  Sequence(Sequence&&) noexcept = default;
  Sequence& operator=(Sequence&&) noexcept = default;

  Iterator begin() {
    if (!target_) return end();
    target_->start();
    return Iterator(*target_);
  }
  [[nodiscard]] Iterator end() const noexcept { return {}; }

  // For Yield::all.
  abi::Step<void> run_body(abi::Call call, Yield<T>& yield) {
    return target_ ? target_->run_body(call, yield) : abi::Step<void>{};
  }

 private:
  class Target : public detail::SharedObject {
   public:
    void start() { element_ = first(); }
    FERMATA_INLINE void advance() { element_ = next(); }
    [[nodiscard]] bool has_element() const noexcept { return element_ != nullptr; }
    [[nodiscard]] void* element() const noexcept { return element_; }

    virtual abi::Step<void> run_body(abi::Call call, Yield<T>& yield) = 0;

   private:
    // These give null at the end.
    virtual void* first() = 0;
    virtual void* next() = 0;

    void* element_ = nullptr;
  };

  template <class Inline>
  struct Holder final : Target {
    explicit Holder(Inline&& from) : sequence(std::move(from)) {}

    void* first() override { return sequence.start() != nullptr ? reached() : nullptr; }
    void* next() override {
      sequence.advance();
      return reached();
    }
    FERMATA_INLINE void* reached() noexcept {
      return sequence.has_element() ? sequence.element() : nullptr;
    }
    abi::Step<void> run_body(abi::Call call, Yield<T>& yield) override {
      return sequence.run_body(call, yield);
    }

    Inline sequence;
  };

  detail::Counted<Target> target_;
};

// A range that can be read once. `body(Yield<T>&)` runs on the reader's thread, only as far as it
// is read, and may wait for nothing but its own yield. Dropping the range destroys its locals.
// Its frames take the heap only beyond `Capacity` bytes.
template <class T, std::size_t Capacity = 512, class Body>
InlineSequence<T, std::decay_t<Body>, Capacity> sequence(Body&& body) {
  detail::declare_call<std::decay_t<Body>, Yield<T>&>();
  if constexpr (!FERMATA_HAS_HEAP) {
    static_cast<void>(&detail::demand_stack<Capacity, detail::check_of_sequence, 0,
                                            std::decay_t<Body>, Yield<T>>);
  }
  return InlineSequence<T, std::decay_t<Body>, Capacity>(std::forward<Body>(body));
}

}  // namespace fermata
