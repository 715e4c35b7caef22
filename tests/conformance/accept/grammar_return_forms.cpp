// Results converted, braced, sliced, moved and elided.
// order: open
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>
#include "probe.hpp"
using namespace probe;

struct Base { virtual ~Base() = default; Tracked part{"base"}; };
struct Derived : Base { Tracked more{"derived"}; };
struct Sink { Sink(Tracked&& from) : kept(std::move(from)) {} Tracked kept; };
struct Self { Self() : self(this) {} Self(const Self&) : self(nullptr) {} const Self* self; };
[[suspend]] std::optional<Tracked> wrapped(bool some) { Tracked local("local"); if (truth(some)) return local; return {}; }
[[suspend]] std::unique_ptr<Base> upcast() { auto owner = std::make_unique<Derived>(); hop(); return owner; }
[[suspend]] Sink converted(Tracked from) { hop(); return from; }
[[suspend]] std::pair<Tracked, int> braced() { Tracked local("copied"); return {local, value(1)}; }
[[suspend]] Tracked one_of(bool first) { Tracked a("a"), b("b"); hop(); if (first) return a; return (b); }
[[suspend]] Tracked conditional(bool first) { Tracked a("a"), b("b"); return truth(first) ? a : b; }
[[suspend]] Tracked member() { Derived whole; hop(); return whole.more; }
[[suspend]] Tracked referenced(Tracked& from) { Tracked& alias = from; hop(); return alias; }
[[suspend]] Self elided() { Self result; hop(); return result; }
[[suspend]] Self passed() { Pinned guard("guard"); return elided(); }
[[suspend]] bool narrowed() { return value(2); }
[[suspend]] int scalar_braces(bool zero) { if (zero) return {}; return {value(3)}; }
[[suspend]] const char* null() { hop(); return 0; }
[[suspend]] const Base& base_of(Derived& whole) { return hop(), whole; }
[[suspend]] std::vector<int> listed() { return {value(1), value(2)}; }
[[suspend]] Tracked caught() { try { throw Tracked("thrown"); } catch (Tracked copy) { hop(); return Tracked(copy.name()); } }
[[suspend]] Tracked looped() { for (int i = 0;; ++i) { Tracked local("turn", i); if (truth(i == 1)) return local; } }

[[suspend]] void scenario() {
  note(wrapped(true)->name(), wrapped(false).has_value(), upcast()->part.name(), braced().second);
  Sink sink = converted(Tracked("sunk"));
  note(one_of(true).name(), one_of(false).name(), conditional(true).name(), member().name());
  Tracked original("original");
  note(referenced(original).name(), original.name(), sink.kept.name());
  const Self self = passed();
  Derived whole;
  note(self.self == &self, narrowed(), scalar_braces(true), scalar_braces(false), null() == nullptr, &base_of(whole) == &whole);
  note(listed().size(), caught().name(), looped().number());
}
