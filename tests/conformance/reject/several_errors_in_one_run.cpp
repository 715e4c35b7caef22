// Refusals of every stage come out of one run.
#include <mutex>
#include "probe.hpp"
using namespace probe;

struct Number {
  [[suspend]] Number(const Number&);  // error
  [[suspend]] operator int() const;  // error
};
std::mutex mutex;
[[suspend]] void locks(const Number& number) {
  std::lock_guard<std::mutex> guard(mutex);  // error
  (void)value(1);
}
[[suspend]] void takes(Pinned pinned) { hop(); }  // error
int plain() { return value(1); }  // error
auto address = &locks;  // error
void late();
[[suspend]] void late() {}  // error
