// What a coroutine carries with it: a dispatcher, its job, and elements keyed by their type.
#pragma once

#include <fermata/base/dispatcher.hpp>
#include <fermata/base/elements.hpp>

#include <type_traits>

namespace fermata {

class Job;

namespace detail {

// The part of a context that a coroutine stores, and that its children inherit.
struct Environment {
  Dispatcher* dispatcher = nullptr;
  Elements elements;

  FERMATA_INLINE void add_missing(const Environment& others) {
    if (dispatcher == nullptr) dispatcher = others.dispatcher;
    if (!others.elements.empty()) elements.add_missing(others.elements);
  }
};

// A Coroutine, as far as a context knows it. coroutine.hpp defines the members.
struct CoroutineMemory {
  inline void retain() noexcept;
  inline void release() noexcept;
};

}  // namespace detail

// Derive from this to make a type an element of contexts.
struct ContextElement {};

// A value that is cheap to copy. Copies share their elements, which never change.
class Context {
 public:
  Context() = default;
  Context(Dispatcher& dispatcher) noexcept : environment_{&dispatcher, {}} {}

  template <class Element, std::enable_if_t<std::is_base_of_v<ContextElement, Element>, int> = 0>
  Context(Element element) : environment_{nullptr, detail::Elements::of(std::move(element))} {}

  // For the runtime.
  Context(detail::Environment environment, detail::CoroutineMemory* job) noexcept
      : environment_(std::move(environment)), job_(job) {}
  detail::Environment&& environment() && noexcept { return std::move(environment_); }

  // Null if there is none.
  [[nodiscard]] Dispatcher* dispatcher() const noexcept { return environment_.dispatcher; }

  // The job that the context was taken from, or an empty handle. It never becomes the parent of
  // what is started with this context. Needs <fermata/fermata.hpp>.
  template <class Handle = Job>
  [[nodiscard]] Handle job() const noexcept {
    return Handle(job_.get());
  }

  // Null if there is none. The element lives as long as any context that holds it.
  template <class Element>
  [[nodiscard]] const Element* get() const noexcept {
    static_assert(std::is_base_of_v<ContextElement, Element>,
                  "an element of a context derives from fermata::ContextElement");
    return environment_.elements.find<std::remove_cv_t<Element>>();
  }

  friend Context operator+(const Context& left, Context right);

 private:
  detail::Environment environment_;
  detail::Counted<detail::CoroutineMemory> job_;
};

// Where both sides have a dispatcher, a job or an element of one type, the right one is taken.
inline Context operator+(const Context& left, Context right) {
  right.environment_.add_missing(left.environment_);
  if (!right.job_) right.job_ = left.job_;
  return right;
}

}  // namespace fermata
