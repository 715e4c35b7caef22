// Each of these objects is destroyed while the job that refers to it may still run.
#include <fermata/test.hpp>

#include <utility>

using fermata::Scope;

[[suspend]] int of_the_body() {
  return fermata::coroutine_scope([](Scope& scope) {
    int local = 1;
    scope.launch([&local] { ++local; });                    // error
    scope.launch([&alias = local] { ++alias; });            // error
    const auto named = [&local] { ++local; };               // error
    Scope& same = scope;
    same.launch(named);
    fermata::produce<int>(scope, [&](auto&) { ++local; });  // error
    return scope.async([&] { return local; }).await();      // error
  });
}

void of_a_helper(int parameter, Scope& scope) {
  scope.launch([&parameter] { ++parameter; });  // error
}

void of_a_sibling(Scope& scope, int value) {
  scope.launch([&scope, value] {
    scope.launch([&value] { return value; });  // error
  });
}

void declared_after_its_scope() {
  fermata::OwnedScope scope;
  int late = 0;
  scope.launch([&late] { ++late; });  // error
}

struct Screen {
  void show() {
    int frames = 0;
    scope.launch([this, &frames] { ++frames; });  // error
  }

  fermata::OwnedScope scope;
};

void in_a_generic_body() {
  fermata::run_test([](auto& scope) {
    int ticks = 0;
    scope.background().launch([&ticks] { ++ticks; });  // error
  });
}
