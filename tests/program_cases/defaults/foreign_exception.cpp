// Another language's exception fails each call and job that it passes, and is destroyed once.
#include <fermata/fermata.hpp>

#include <unwind.h>
#include <cstdio>

static int live_exception_count = 0;
static int failure_count = 0;

[[gnu::noinline]] void raise_foreign_exception() {
  auto* exception = new _Unwind_Exception{};
  ++live_exception_count;
  exception->exception_class = 0x5445535400464f52;
  exception->exception_cleanup = [](_Unwind_Reason_Code, _Unwind_Exception* self) {
    --live_exception_count;
    delete self;
  };
  _Unwind_RaiseException(exception);
}

[[suspend]] int get_balance(bool suspends) {
  if (suspends) fermata::yield();
  raise_foreign_exception();
  return 100;
}

template <class Action>
[[suspend]] void expect_failure(const char* name, Action action) {
  try {
    action();
  } catch (const std::exception&) {
  } catch (...) {
    if (std::uncaught_exceptions() == 0) return;
  }
  std::printf("%s did not throw the foreign exception\n", name);
  ++failure_count;
}

[[suspend]] int main() {
  for (const bool suspends : {true, false}) {
    const auto call = [suspends] { return get_balance(suspends); };
    expect_failure("call", call);
    expect_failure("scope", [&] { fermata::coroutine_scope(call); });
    expect_failure("timeout", [&] { fermata::with_timeout(std::chrono::hours(1), call); });
    expect_failure("child", [&] {
      fermata::coroutine_scope([&](fermata::Scope& scope) { scope.launch(call); });
    });
    expect_failure("parallel", [&] { fermata::parallel(call, [] {}); });
    expect_failure("handler", [&] {
      try {
        call();
      } catch (...) {
        fermata::yield();
        throw;
      }
    });
    const auto balances = fermata::flow<int>([call](auto& send) { send(call()); });
    expect_failure("buffer", [&] { balances.buffer().to_vector(); });
    expect_failure("retry", [&] { balances.retry(1).to_vector(); });
    expect_failure("on_completion", [&] { balances.on_completion([](auto) {}).to_vector(); });
  }
  return failure_count + live_exception_count;
}
