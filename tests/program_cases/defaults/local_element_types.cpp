// The runtime's class templates work with a type that has no linkage.
#include <fermata/fermata.hpp>

[[suspend]] int main() {
  struct Message {
    int value;
  };
  auto messages = fermata::sequence<Message>([](fermata::Yield<Message>& yield) {
    const Message message{1};
    yield(message);
    yield.all(fermata::sequence<Message>([](auto& inner) { inner(Message{2}); }));
  });
  int total = 0;
  for (const Message message : messages) total += message.value;
  if (total != 3) return 2;

  return fermata::coroutine_scope([](fermata::Scope& scope) {
    const fermata::Channel<Message> channel(2);
    const fermata::Deferred<Message> deferred = scope.async([] { return Message{1}; });
    const Message first = deferred.await();
    channel.send(first);
    channel.send(deferred.take());
    return channel.receive()->value + channel.receive()->value == 2 ? 0 : 1;
  });
}
