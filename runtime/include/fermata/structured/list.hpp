// A doubly linked ring through objects that live elsewhere. The list itself is one pointer.
#pragma once

namespace fermata::detail {

template <class T>
class List;

template <class T>
class ListNode {  // NOLINT(bugprone-crtp-constructor-accessibility): it never casts to T
 public:
  [[nodiscard]] bool is_listed() const noexcept { return next_in_list_ != nullptr; }

 private:
  friend List<T>;

  T* next_in_list_ = nullptr;
  T* previous_in_list_ = nullptr;
};

// T derives from ListNode<T>.
template <class T>
class List {
 public:
  List() = default;
  List(const List&) = delete;
  List& operator=(const List&) = delete;

  // These give null past the end.
  [[nodiscard]] T* first() const noexcept { return first_; }
  [[nodiscard]] T* last() const noexcept {
    return first_ != nullptr ? first_->previous_in_list_ : nullptr;
  }
  [[nodiscard]] T* after(const T& node) const noexcept {
    return node.next_in_list_ != first_ ? node.next_in_list_ : nullptr;
  }

  void push(T& node) noexcept {
    if (first_ == nullptr) {
      first_ = node.next_in_list_ = node.previous_in_list_ = &node;
      return;
    }
    T* const last = first_->previous_in_list_;
    node.next_in_list_ = first_;
    node.previous_in_list_ = last;
    last->next_in_list_ = first_->previous_in_list_ = &node;
  }

  void remove(T& node) noexcept {
    T* const next = node.next_in_list_;
    if (next == &node) {
      first_ = nullptr;
    } else {
      next->previous_in_list_ = node.previous_in_list_;
      node.previous_in_list_->next_in_list_ = next;
      if (first_ == &node) first_ = next;
    }
    node.next_in_list_ = nullptr;
  }

  T* pop() noexcept {
    T* const node = first_;
    if (node != nullptr) remove(*node);
    return node;
  }

 private:
  T* first_ = nullptr;
};

}  // namespace fermata::detail
