// Qt's empty `emit` macro would turn each of these into a flow that loses its elements.
// diagnostic: :12:\d+: error: the parameter name 'emit' is an empty macro
// diagnostic: :15:\d+: error: the parameter name 'emit' is an empty macro
// diagnostic: :16:\d+: error: the parameter name 'emit' is an empty macro
// diagnostic: :17:\d+: error: the parameter name 'emit' is an empty macro
// diagnostic: ^4 errors generated
#include <fermata/fermata.hpp>
#define emit
#define EVALUATE(...) (__VA_ARGS__)

void notify(bool emit) {}
[[suspend]] void generate(fermata::Emit<int>& emit) { emit(1); }

[[suspend]] int main() {
  const auto numbers = fermata::flow<int>([](auto& emit) { emit(1); });
  const auto same = EVALUATE(numbers.transform([](int number, auto&& emit) { emit(number); }));
  return same.catch_error([](std::exception_ptr, auto& emit) -> void { emit(0); }).first() +
         fermata::flow<int>([](auto& /*send*/) {}).first();
}
