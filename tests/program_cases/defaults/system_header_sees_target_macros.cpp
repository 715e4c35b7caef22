// Asio declares awaitable only if it sees the predefined macros of a compiler that it supports.
// compiler: g++
// flags: -std=c++20
#include <utility>
#include <asio/awaitable.hpp>
asio::awaitable<int> get_number() { co_return 1; }
[[suspend]] int get_other_number() { return 2; }
int main() {}
