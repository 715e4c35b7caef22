// Captures by reference that the tool must accept, because each object outlasts the job's scope.
#include <fermata/fermata.hpp>

#include <cstdio>
#include <memory>

using fermata::Scope;

void add_through_reference(Scope& scope, int& total) {
  scope.launch([&total] { total += 1; });
}

template <class Body>
void launch_for_caller(Scope& scope, Body body) {
  scope.launch(body);
}

struct Counter {
  void add(Scope& scope) {
    scope.launch([this] { total += 2; });
  }

  int total = 0;
};

int main() {
  Counter counter;
  const int step = counter.total + 4;
  fermata::run_blocking([&counter, step, owned = std::make_unique<int>(8)](Scope& scope) {
    int& total = counter.total;
    add_through_reference(scope, total);
    counter.add(scope);
    // A body's own captures last until its children have ended.
    scope.launch([&total, &step, &owned] { total += step + *owned; });
    scope.launch([&total, share = 16](Scope& inner) { inner.launch([&] { total += share; }); });
    launch_for_caller(scope, [&counter] { counter.total += 32; });

    int local = 0;
    fermata::coroutine_scope([&](Scope& inner) { inner.launch([&] { local = 64; }); });
    fermata::OwnedScope later(scope.context());
    total += later.async([&local] { return local; }).await();

    auto boxed = std::make_unique<fermata::OwnedScope>(scope.context());
    int last = 128;
    total += boxed->async([&last] { return last; }).await();
    boxed.reset();
  });
  std::printf("%d\n", counter.total);
}
