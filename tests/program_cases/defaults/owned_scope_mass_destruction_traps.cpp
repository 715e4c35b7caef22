// Expected: cancelling 1000 sibling jobs that each own an OwnedScope terminates normally. The
//   program contains one run_blocking, that of main.
#include <fermata/fermata.hpp>

using namespace std::chrono_literals;

struct Session {
  Session() {
    scope.launch([] {
      for (;;) fermata::delay(1s);
    });
  }
  fermata::OwnedScope scope;
};

[[suspend]] int main() {
  constexpr int session_count = 1000;
  fermata::coroutine_scope([](fermata::Scope& server) {
    for (int index = 0; index < session_count; ++index) {
      server.launch([] {
        Session session;
        fermata::await_cancellation();
      });
    }
    fermata::delay(200ms);
    server.cancel_children();
  });
}
