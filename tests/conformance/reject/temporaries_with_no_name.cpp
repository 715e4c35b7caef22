// A temporary needs a slot, whose type or initializer generated code must be able to write.
#include <initializer_list>
#include "probe.hpp"
using namespace probe;

class Client {
  struct Key { Key(int); ~Key(); };
  static Tracked create_secret();
 public:
  [[suspend]] void find(const Key& key);
  [[suspend]] void find(int first, int last);
  [[suspend]] void find_all(std::initializer_list<Key> keys);
  [[suspend]] void connect(const Tracked& secret = create_secret());
};
struct Timer { Timer(const char* name = __builtin_FUNCTION()); };

[[suspend]] Tracked choose(Client& client) {
  return ({ if (truth(true)) hop(); struct Local { operator Tracked() const; }; Local(); });  // error
}
[[suspend]] Tracked leave_early(bool flag) {
  hop();
  return ({ if (flag) return Tracked("early"); Tracked("late"); });  // error
}
[[suspend]] void scenario() {
  Client client;
  client.find(1);  // error
  client.find_all({{1}, {2}});  // error
  client.connect();  // error
  Timer timers[2];  // error
  hop();
}
