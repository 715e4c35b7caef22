# Generated code needs <utility> before any lowered function.
cat > main.cpp <<'END'
#include <utility>
struct Value {
  Value(const Value&);
  [[suspend]] Value& operator=(const Value&);
};
[[suspend]] void exchange(Value& left, Value& right) { std::swap(left, right); }
END
fermata main.cpp -o lowered.cpp -- -std=c++17
