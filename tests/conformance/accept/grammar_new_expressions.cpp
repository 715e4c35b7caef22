// Each form of new, with operands that suspend.
#include <cstddef>
#include <memory>
#include <new>
#include "probe.hpp"
using namespace probe;

struct Pooled {
  static void* operator new(std::size_t size) { note("new"); return ::operator new(size); }
  static void operator delete(void* memory) { note("delete"); ::operator delete(memory); }
  static void* operator new[](std::size_t size) { note("new[]"); return ::operator new(size); }
  static void operator delete[](void* memory) { note("delete[]"); ::operator delete(memory); }
  Pooled(int number = 0) : n(number) {}
  int n;
};
struct alignas(64) Wide { int n; };
template <class T, class... A> [[suspend]] std::unique_ptr<T> create(A... arguments) {
  return std::unique_ptr<T>(new T(value(arguments)...));
}
template <class T> struct Deduced { Deduced(T from) : held(from) {} T held; };

[[suspend]] void scenario() {
  std::unique_ptr<int> plain(new int(value(1))), automatic(new auto(value(2))), global(::new (int){value(3)});
  std::unique_ptr<int[]> sized(new int[value(2)]()), listed(new int[3]{value(4), value(5)});
  std::unique_ptr<int[][2]> rows(new int[value(2)][2]{{1, 2}, {3, 4}});
  std::unique_ptr<Pooled> pooled(new Pooled(value(6)));
  std::unique_ptr<Pooled[]> several(new Pooled[value(2)]);
  std::unique_ptr<Wide> wide(new Wide{value(7)});
  std::unique_ptr<const Tracked> quiet(new (std::nothrow) const Tracked(make("quiet")));
  std::unique_ptr<Pinned> pinned(new Pinned("pinned", value(8)));
  std::unique_ptr<Deduced<int>> deduced(new Deduced(value(9)));
  auto made = create<Wide>();
  auto other = create<long>(11);
  auto third = create<Deduced<int>>(12);
  note(*plain, *automatic, *global, sized[1], listed[1], rows[1][0], pooled->n, several[1].n, wide->n);
  note(quiet->name(), pinned->number(), deduced->held, made->n, *other, third->held);
}
