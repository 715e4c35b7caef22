// Proxy objects, smart pointers and conversion operators on either side of a suspension point.
// order: open
// min-gcc: 11
#include <atomic>
#include <bitset>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <valarray>
#include <variant>
#include <vector>
#include "probe.hpp"
using namespace probe;

struct Truthy { Tracked trace{"truthy"}; explicit operator bool() const { note("tested"); return true; } };
struct Chain { Tracked trace{"chain"}; std::unique_ptr<Tracked> operator->() const { return std::make_unique<Tracked>("inner", 2); } };
[[suspend]] Truthy truthy() { hop(); return {}; }
[[suspend]] std::size_t length(std::string_view text) { hop(); return text.size(); }
[[suspend]] int unwrap(const std::optional<Tracked>& item, const std::function<int()>& function) { hop(); return item->number() + function(); }
[[suspend]] long ticks(const std::chrono::milliseconds& time) { hop(); return time.count(); }
[[suspend]] int which(const std::variant<int, std::string>& item) { hop(); return static_cast<int>(item.index()); }
[[suspend]] void bump(std::reference_wrapper<int> n) { hop(); ++n; }

[[suspend]] void scenario() {
  std::vector<bool> flags(2);
  flags[value(1)] = truth(true);
  auto proxy = flags[value(0)];
  std::bitset<4> bits;
  bits[value(2)].flip() = truth(true);
  proxy = truth(true);
  std::map<std::string, int> table;
  table["a"] = value(1);
  table[std::to_string(value(2))] += table["a"] + value(3);
  std::atomic<int> counter{0};
  counter += value(2);
  note(counter + value(1), counter.fetch_add(value(1)), static_cast<bool>(flags[0]), bits.count(), table["2"]);
  if (truthy() && !truthy()) note("no");
  while (!truthy()) {}
  note(truthy() ? Chain()->number() + value(1) : 0);
  note(length(std::string(30, 'x') + "y"), length("literal"), length({"abc", 2}));
  int n = 1;
  note(unwrap(Tracked("optional", 2), [&] { return n; }), ticks(std::chrono::seconds(2)), which("text"), which(1));
  bump(n);
  std::ostringstream out;
  out << std::hex << value(255) << std::endl << n << std::flush << value(16);
  note(out.str(), (std::ostringstream() << value(1) << 'x').str());
  std::valarray<int> a{1, 2}, b{3, 4};
  std::valarray<int> c = a + b * value(2);
  note(c[1], (a * value(2) + b).sum());
}
