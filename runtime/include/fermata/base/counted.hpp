// A shared pointer to an object that counts its own references.
#pragma once

#include <fermata/base/atomic.hpp>

#include <cstddef>
#include <utility>

namespace fermata::detail {

// T has `retain()` and `release()`.
template <class T>
class Counted {
 public:
  Counted() = default;
  explicit Counted(T* object) noexcept : object_(object) {
    if (object_ != nullptr) object_->retain();
  }
  // Takes over a reference that has been counted.
  static Counted adopt(T* object) noexcept {
    Counted counted;
    counted.object_ = object;
    return counted;
  }

  Counted(const Counted& other) noexcept : Counted(other.object_) {}
  Counted(Counted&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Counted& operator=(Counted other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Counted() {
    if (object_ != nullptr) object_->release();
  }

  // The reverse of `adopt`.
  T* detach() noexcept { return std::exchange(object_, nullptr); }

  explicit operator bool() const noexcept { return object_ != nullptr; }
  [[nodiscard]] T* get() const noexcept { return object_; }
  T* operator->() const noexcept { return object_; }
  T& operator*() const noexcept { return *object_; }

 private:
  T* object_ = nullptr;
};

class SharedObject {
 public:
  SharedObject(const SharedObject&) = delete;
  SharedObject& operator=(const SharedObject&) = delete;

  void retain() noexcept { references_.fetch_add(1); }
  void release() noexcept {
    if (references_.fetch_sub(1) == 1) destroy();
  }

 protected:
  SharedObject() = default;
  virtual ~SharedObject() = default;

 private:
  FERMATA_COLD void destroy() noexcept { delete this; }

  Atomic<std::size_t> references_{0};
};

}  // namespace fermata::detail
