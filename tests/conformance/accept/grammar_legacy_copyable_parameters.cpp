// A class from before move constructors is passed by value, and returned.
#include <cstring>
#include "probe.hpp"
using namespace probe;

class Text {
 public:
  Text(const char* from) : data_(std::strcpy(new char[std::strlen(from) + 1], from)) {}
  Text(const Text& other) : Text(other.data_) {}
  Text& operator=(const Text&) = delete;
  ~Text() { delete[] data_; }
  const char* get() const { return data_; }
 private:
  char* data_;
};
struct Record { Text name; const Text alias; int n; };
[[suspend]] Text echo(Text text, Record record) {
  hop();
  note(text.get(), record.name.get(), record.alias.get());
  return text;
}
[[suspend]] void scenario() {
  Text text("text");
  note(echo(text, {"name", "alias", value(1)}).get());
}
