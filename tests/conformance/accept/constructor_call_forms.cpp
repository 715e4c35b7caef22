// A suspend constructor runs in every form of construction that has its own argument list.
// order: open
#include <memory>
#include <string_view>
#include <vector>
#include "probe.hpp"
using namespace probe;

struct Base {
  Tracked base_member{"base"};
};

struct Session : Base {
  [[suspend]] Session();
  [[suspend]] explicit Session(int port, std::string host = "a host name that needs the heap");
  [[suspend]] Session(const char* name, const Tracked& tag) : member(name) { note(tag.name(), value(1)); }
  explicit Session(double) : member("plain") {}
  [[suspend]] static Session create() { return Session(value(7), nullptr, 1); }

  Pinned member;
  std::string_view view;
  int id = 0;

 private:
  [[suspend]] Session(int key, const int* pointer, long) : member("private", key) {
    if (truth(pointer == nullptr)) return;
    note("not reached");
  }
};

Session::Session() : member("default") { id = value(2); }

Session::Session(const int port, std::string host) : member("port", port), view(host) {
  static_assert(std::is_same_v<decltype(port), const int>);
  const Tracked local("local");
  hop();
  note(view, port);
  view = {};
  id = value(port) + value(1);
}

struct Ready {
  [[suspend]] explicit Ready(int number) : stored(number) {}
  int stored;
};

struct Pair {
  Session first;
  Session second;
};

int read_id(const Session& session) { return session.id; }
[[suspend]] Session open_session(int port) { return Session{port}; }
[[suspend]] Session open_default() { return {}; }

[[suspend]] void scenario() {
  Session by_default;
  Session parenthesized(value(80));
  const Session braced{value(81), "b"};
  Session copy_list = {"list", Tracked("tag")};
  auto deduced = Session(82);
  Session plain(1.5);
  note(by_default.id, parenthesized.id, braced.id, deduced.id, Ready(3).stored);
  note(read_id(Session(83)), read_id(Session{84}));
  Session(85, "discarded");
  const Session& extended = truth(true) ? Session(86) : Session();
  note(extended.id, open_session(87).id, open_default().id, Session::create().id);
  const Pair pair{Session(88), Session()};
  const std::unique_ptr<Session> allocated(new Session(value(89)));
  const std::unique_ptr<Session> allocated_by_default(new Session);
  note(pair.first.id, allocated->id, allocated_by_default->id);
  note(std::make_unique<Session>(90, "made")->id, std::make_unique<Session>(2.5)->id);
}
