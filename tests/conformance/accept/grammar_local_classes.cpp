// Local classes have suspend members of their own, inside plain and suspend functions and lambdas.
#include "probe.hpp"
using namespace probe;

struct Task {
  [[suspend]] virtual int run(int n) = 0;
  virtual ~Task() = default;
};
Task& plain_factory() {
  static struct : Task {
    int run(int n) override { return value(n) + 1; }
  } task;
  return task;
}
template <class T>
[[suspend]] T in_template(T seed) {
  struct Worker : Task {
    T kept;
    explicit Worker(T from) : kept(from) {}
    int run(int n) final { hop(); return static_cast<int>(kept) + n; }
    [[suspend]] auto twice() { return run(1) + kept; }
  };
  Worker worker(seed);
  return worker.twice();
}
[[suspend]] auto make_counter(int start) {
  struct Counter {
    int n;
    [[suspend]] int next() { return n += value(1); }
  };
  return Counter{value(start)};
}

[[suspend]] void scenario() {
  hop();
  struct Doubler final : Task {
    Tracked trace{"doubler"};
    int run(int n) override {
      struct Inner { [[suspend]] static int get(int m) { return value(m) * 2; } };
      return Inner::get(n) + later();
    }
    [[suspend]] int later() { return value(1); }
  } doubler;
  Task& task = doubler;
  note(task.run(3));
  note(plain_factory().run(1));
  note(in_template(2));
  note(in_template(2.5));
  auto counter = make_counter(5);
  note(counter.next());
  note([] {
    struct InLambda { [[suspend]] int get() const { return value(9); } };
    return InLambda().get();
  }());
}
