// A guard is found in members, temporaries, parameters and templates.
#include <mutex>
#include <optional>
#include <shared_mutex>
#include "probe.hpp"
using namespace probe;

struct [[fermata::no_suspend]] Affine {};
struct Wrapper { std::unique_lock<std::mutex> lock; };
std::shared_mutex shared;
std::mutex mutex;
int use(const Affine&, int);
template <class Guard> [[suspend]] void generic() { Guard guard(shared); hop(); }  // error
[[suspend]] void parameter(std::unique_lock<std::mutex> lock) { hop(); }  // error
[[suspend]] void scenario() {
  { Affine affine; hop(); }  // error
  { Wrapper wrapper; hop(); }  // error
  { std::optional<std::scoped_lock<std::mutex>> maybe; hop(); }  // error
  { auto&& extended = std::unique_lock(mutex); hop(); }  // error
  use(Affine(), value(1));  // error
  generic<std::shared_lock<std::shared_mutex>>();
}
