// Qt's empty macro erases the parameter's name and each call of it.
#include <fermata/fermata.hpp>
#define emit

auto numbers = fermata::flow<int>([](auto& emit) { emit(1); });  // error
[[suspend]] void collect_numbers() { numbers.collect([](int) {}); }
