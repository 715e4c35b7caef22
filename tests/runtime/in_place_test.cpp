// The runtime does not copy a class that has a destructor and no move constructor.
#include <any>

#include "trace.hpp"

namespace test {
namespace {

int copy_count = 0;

// A scope guard, as written before C++11. It refers to itself, so a copy of its bytes shows too.
struct Guard {
  Guard(const char* text) : name(text) {}
  Guard(const Guard& other) : name(other.name) { ++copy_count; }
  ~Guard() { log_event(self == this ? name : "relocated"); }

  const char* name;
  const Guard* self = this;
};

struct Pinned {
  explicit Pinned(int number) : value(number) {}
  Pinned(Pinned&&) = delete;

  int value;
};

static_assert(detail::is_passed_in_place<Guard> && detail::is_passed_in_place<LogOnDestroy>);
static_assert(!detail::is_passed_in_place<std::string> && !detail::is_passed_in_place<std::any> &&
              !detail::is_passed_in_place<Token> && !detail::is_passed_in_place<Guard&>);

struct MakeGuard {
  [[suspend]] Guard operator()() const {
    if (suspends) delay(1ms);
    return "end";
  }

  bool suspends;
};

TEST(InPlace, ScopesBuildTheirResultInTheCaller) {
  for (const bool suspends : {false, true}) {
    copy_count = 0;
    const std::string trace = run_and_trace([make = MakeGuard{suspends}](Scope& /*scope*/) {
      log_event(coroutine_scope(make).name);
      supervisor_scope(make);
      non_cancellable(make);
      with_context(JobName("inner"), make);
      with_timeout(1h, make);
      log_event(with_timeout_or_null(1h, make).has_value());
    });
    EXPECT_EQ(trace, suspends ? "@1 end end @2 end @3 end @4 end @5 end @6 1 end"
                              : "end end end end end end 1 end");
    EXPECT_EQ(copy_count, 0);
  }
}

TEST(InPlace, ScopesReturnAClassThatCannotBeMoved) {
  EXPECT_EQ(run_and_trace([](Scope& /*scope*/) {
              const auto make = [] { return yield(), Pinned(7); };
              log_event(coroutine_scope(make).value);
              log_event(with_timeout_or_null(1h, make)->value);
            }),
            "7 7");
}

TEST(InPlace, ScopesDestroyAResultThatAChildInvalidates) {
  EXPECT_EQ(run_and_trace([](Scope& /*scope*/) {
              log_event(with_timeout_or_null(1ms, [](Scope& inner) {
                          inner.launch(AwaitCancellation{"child"});
                          return Guard("timed out");
                        }).has_value());
              coroutine_scope([](Scope& inner) {
                inner.launch(FailAfter{1ms, "failure"});
                return Guard("failed");
              });
            }),
            "@1 child timed out 0 @2 failed throws failure");
}

TEST(InPlace, ManualLoopTimeoutBuildsItsResultInTheCaller) {
  ManualLoop loop([] { return Ticks{0}; });
  Outcome<int> outcome;
  outcome.start(
      [&] { return loop.with_timeout(5, [&] { return loop.yield(), Pinned(7); })->value; }, loop);
  while (!outcome.has_ended()) loop.poll();
  EXPECT_EQ(outcome.value(), 7);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
[[suspend]] void consume(const std::string& text, Guard guard) {
  yield();
  log_event(text + guard.name);
}

// A member may name the class that is being defined.
struct Node {
  Function<void(Node)> visit;
};

TEST(InPlace, FunctionsPassOnTheirArgument) {
  copy_count = 0;
  EXPECT_EQ(run_and_trace([](Scope& /*scope*/) {
              const Function<void(std::string, Guard)> named = consume;
              named("1", Guard("a"));
              const CopyableFunction<long(Guard)> converting = [](const Guard& guard) {
                return yield(), log_event(guard.name), 2;
              };
              log_event(static_cast<int>(converting("b")));
              log_event(copy_count);
              const Guard original("c");
              converting(original);
              log_event(copy_count);
            }),
            "1a a b 2 b 0 c c 1 c");
  EXPECT_FALSE(Node().visit);
}

// The tool moves such a class like a scalar, so its argument is not in the caller's frame.
struct Polymorphic {
  virtual ~Polymorphic() = default;
  int value = 7;
};

TEST(InPlace, AnArgumentOutsideTheFrameIsCopiedIntoOne) {
  EXPECT_EQ(
      run_and_trace([](Scope& /*scope*/) {
        const auto read = [](const Polymorphic& object) { yield(), log_event(object.value); };
        const Function<void(Polymorphic)> function = read;
        const Polymorphic lvalue;
        function(lvalue);
        function(Polymorphic());
        flow<Polymorphic>([&](auto& send) { send(lvalue), send(Polymorphic()); }).collect(read);
      }),
      "7 7 7 7");
}

TEST(InPlace, FlowsPassOnTheirElements) {
  copy_count = 0;
  EXPECT_EQ(run_and_trace([](Scope& /*scope*/) {
              const auto guards = flow<Guard>([](auto& send) { send(Guard("a")); });
              const auto by_reference = [](const Guard& /*guard*/) {
                yield(), log_event("reference");
              };
              // NOLINTNEXTLINE(performance-unnecessary-value-param)
              const auto by_value = [](Guard /*guard*/) { yield(), log_event("value"); };
              guards.collect([](const Guard& /*guard*/) { log_event("plain"); });
              guards.collect(by_reference);
              const Flow<Guard> chain =
                  guards.filter([](const Guard& /*guard*/) { return yield(), true; })
                      .map([](const Guard& /*guard*/) { return Guard("b"); })
                      .retry(1)
                      .take(1);
              chain.collect(by_value);
              guards.drop(0).collect(by_value);
            }),
            "plain a reference a value b a value a");
  EXPECT_EQ(copy_count, 0);
}

}  // namespace
}  // namespace test
