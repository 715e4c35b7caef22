// Expected: each wrapper takes suspend and plain functions and members by name, and keeps arguments alive.
#include <fermata/fermata.hpp>
#include <memory>
#include <string>
#include <vector>

#define CHECK(condition) do { if (!(condition)) return __LINE__; } while (false)

namespace text {
[[suspend]] std::string repeat(const std::string& word) { return fermata::yield(), word + word; }
[[suspend]] int repeat(int number) { return fermata::yield(), 2 * number; }
}
[[suspend]] std::string append_mark(const std::string& word) { return fermata::yield(), word + "!"; }
[[suspend]] int unwrap(std::unique_ptr<int> number) { return fermata::yield(), *number; }
template <class T> [[suspend]] T negate(T number) { return fermata::yield(), -number; }
[[suspend]] void skip() noexcept {}

struct Base {
  virtual ~Base() = default;
  [[suspend]] virtual int read(int offset) const = 0;
  [[suspend]] static int get_version() { return fermata::yield(), 3; }
  int get_size() const { return size; }
  int size = 7;
};
struct Derived : Base {
  int read(int offset) const override { return fermata::yield(), size + offset; }
};

[[suspend]] int apply(int number, fermata::FunctionPointer<int(int)> operation = negate<int>) { return operation(number); }
template <class T> [[suspend]] int apply_in_template(T number) { return apply(number, text::repeat); }

[[suspend]] int main() {
  const std::string long_word(100, 'a');
  const fermata::Function<std::string(const char*)> converts = append_mark;
  CHECK(converts(long_word.c_str()) == long_word + "!");
  CHECK(fermata::Function<long(std::unique_ptr<int>)>(&unwrap)(std::make_unique<int>(5)) == 5);

  fermata::FunctionPointer<std::string(const std::string&)> overloaded = text::repeat;
  CHECK(overloaded("ab") == "abab" && overloaded != append_mark);
  overloaded = &append_mark;
  CHECK(overloaded == append_mark && !fermata::FunctionPointer<void()>());
  CHECK(apply(4) == -4 && apply(4, text::repeat) == 8 && apply_in_template(5) == 10);
  const fermata::FunctionPointer<void()> does_nothing = skip;
  does_nothing();
  const fermata::Function<void()> also_does_nothing = skip;
  also_does_nothing();

  const fermata::Function<int(std::shared_ptr<Base>, int)> read = &Base::read;
  CHECK(read(std::make_shared<Derived>(), 1) == 8);
  const std::vector<fermata::CopyableFunction<int(const Base&)>> getters{&Base::get_size, &Base::size};
  CHECK(getters[0](Derived()) + getters[1](Derived()) == 14);
  CHECK(fermata::CopyableFunction<int()>(Base::get_version)() == 3);

  fermata::CopyableFunction<int()> counter = [count = 0]() mutable { return fermata::yield(), ++count; };
  CHECK(counter() == 1);
  auto copy = counter;
  CHECK(counter() == 2 && counter() == 3 && copy() == 2);
  copy = nullptr;
  counter = copy;
  CHECK(!counter);
}
