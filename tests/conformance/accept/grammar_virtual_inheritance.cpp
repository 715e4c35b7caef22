// Suspend virtuals through diamonds, several bases, private overrides and default arguments.
// order: open
#include <memory>
#include "probe.hpp"
using namespace probe;

struct Root {
  virtual ~Root() = default;
  [[suspend]] virtual int id(int bonus = 1) const = 0;
  [[suspend]] virtual Root& self() { hop(); return *this; }
  [[suspend]] virtual Tracked make_one() { return make("root"); }
  virtual int id(const char*) const { return -1; }
};
int Root::id(int bonus) const { return value(bonus); }
struct Left : virtual Root {
  int left = 10;
  int id(int bonus = 2) const override { return Root::id(bonus) + left; }
};
struct Right : virtual Root {
  int right = 20;
  Right& self() override { hop(); return *this; }
};
struct Named { virtual ~Named() = default; [[suspend]] virtual int id(int) const = 0; };
struct Both final : Named, Left, Right {
  Both& self() override { hop(); return *this; }
  int id(int bonus) const override { return Left::id(bonus) + right; }
 private:
  Tracked make_one() override { return make("both"); }
};
template <class Base> struct Logged : Base {
  int id(int bonus) const override { note("logged"); return Base::id(bonus) + 1; }
};

[[suspend]] void scenario() {
  auto both = std::make_unique<Both>();
  Root& root = *both;
  note(root.id(), static_cast<Left&>(*both).id(), static_cast<Named&>(*both).id(3), root.id("plain"));
  note(&root.self() == &root, static_cast<Right&>(*both).self().right, both->self().left);
  note(root.make_one().name(), root.Root::make_one().name());
  Logged<Left> logged;
  note(static_cast<Root&>(logged).id());
}
