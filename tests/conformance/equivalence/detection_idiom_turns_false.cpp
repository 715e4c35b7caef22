// HasClose<Socket> is true and close() is called.
#include "probe.hpp"
using namespace probe;

template <class T, class = void>
struct HasClose : std::false_type {};
template <class T>
struct HasClose<T, std::void_t<decltype(&T::close)>> : std::true_type {};
struct Socket {
  [[suspend]] void close() {
    hop();
    note("closed");
  }
};
template <class T>
[[suspend]] void finish_stream(T stream) {
  if constexpr (HasClose<T>::value) stream.close();
  note("finished");
}
[[suspend]] void scenario() { finish_stream(Socket{}); }
