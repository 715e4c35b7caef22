// The storage of a Context: an immutable list with at most one element of each type.
#pragma once

#include <fermata/base/counted.hpp>
#include <fermata/base/type_key.hpp>

namespace fermata::detail {

template <class Element>
struct ElementBox final : SharedObject {
  explicit ElementBox(Element&& from) : element(std::move(from)) {}
  const Element element;
};

class Elements {
 public:
  Elements() = default;

  template <class Element>
  static Elements of(Element element) {
    const Counted<SharedObject> box(new ElementBox<Element>(std::move(element)));
    Elements elements;
    elements.prepend(&type_key<Element>, box);
    return elements;
  }

  template <class Element>
  [[nodiscard]] const Element* find() const noexcept {
    const SharedObject* const box = find_box(&type_key<Element>);
    return box != nullptr ? &static_cast<const ElementBox<Element>*>(box)->element : nullptr;
  }

  [[nodiscard]] bool empty() const noexcept { return !first_; }

  [[nodiscard]] bool is_copy_of(const Elements& other) const noexcept {
    return first_.get() == other.first_.get();
  }

  // Adds the elements of `others` whose types are not here yet.
  void add_missing(const Elements& others) {
    if (!first_) {
      first_ = others.first_;
      return;
    }
    for (const Node* node = others.first_.get(); node != nullptr; node = node->next.get()) {
      if (find_box(node->key) == nullptr) prepend(node->key, node->box);
    }
  }

 private:
  struct Node final : SharedObject {
    const TypeKey* key = nullptr;
    Counted<SharedObject> box;
    Counted<Node> next;
  };

  [[nodiscard]] const SharedObject* find_box(const TypeKey* key) const noexcept {
    for (const Node* node = first_.get(); node != nullptr; node = node->next.get()) {
      if (is_same_type(*node->key, *key)) return node->box.get();
    }
    return nullptr;
  }

  void prepend(const TypeKey* key, const Counted<SharedObject>& box) {
    Counted<Node> node(new Node);
    node->key = key;
    node->box = box;
    node->next = std::move(first_);
    first_ = std::move(node);
  }

  Counted<Node> first_;
};

}  // namespace fermata::detail
