# Expected: annotate marks exactly the declarations that carry the comment "marked", where function
# names, std::visit and constructors lead to a suspend function. The program then lowers and runs.
cat >main.cpp <<'CPP'
#include <fermata/continuation.hpp>
#include <algorithm>
#include <functional>
#include <memory>
#include <variant>
#include <vector>
[[suspend]] int read_number() { return 1; }
bool is_ready(int key) { return key == read_number(); }  // marked
bool is_zero(int key) { return key == 0; }
const std::vector<int> keys{0, 1, 1};
long count_ready() { return std::count_if(keys.begin(), keys.end(), is_ready); }  // marked
long count_zero() { return std::count_if(keys.begin(), keys.end(), is_zero); }
struct Client {
  explicit Client(int base) : total(base) { total += read_number(); }  // marked
  int fetch(int key) const { return key + read_number(); }  // marked
  int total;
};
int create_client() { return Client(1).total; }  // marked
int call_bound(const Client& client) {  // marked
  const auto bound = std::bind(&Client::fetch, &client, 2);
  return [&] { return bound(); }();
}
std::vector<fermata::Function<bool(int)>> make_filters() {
  std::vector<fermata::Function<bool(int)>> filters;
  filters.emplace_back(is_ready);
  return filters;
}
using Number = std::variant<int, long>;
struct Adder {
  long operator()(int left, int right) const { return left + right + read_number(); }  // marked
  long operator()(long left, long right) const { return left + right; }
  template <class Left, class Right> long operator()(Left, Right) const { return 0; }
};
long add(Number left, Number right) { return std::visit(Adder(), left, right); }  // marked
long add_long(std::variant<long> left) { return std::visit(Adder(), left, left); }
long run() { return count_ready() + create_client() + call_bound(Client(0)) + add(1, 2); }  // marked
int main() {
  long sum = count_zero() + add_long(2L) + static_cast<long>(make_filters().size());
  fermata::start_coroutine([] { return run(); }, [&](auto result) { sum += result.value(); });
  return sum == 6 + 11 ? 0 : 1;
}
CPP
echo "[{\"directory\": \"$PWD\", \"file\": \"main.cpp\", \"command\": \"g++ -c main.cpp\"}]" >compile_commands.json
"$FERMATA" annotate -p . --fix
diff <(grep '// marked' main.cpp) <(grep -F '[[suspend]]' main.cpp | tail -n +2)
"$FERMATA" main.cpp -o lowered.cpp -p .
g++ $RUNTIME_CFLAGS lowered.cpp $RUNTIME_LIBS -o program
./program
