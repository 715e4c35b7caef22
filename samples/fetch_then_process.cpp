// One call's result feeds the next. It travels through the resume, and the locals stay in place.
#include <fermata/fermata.hpp>

#include <chrono>
#include <iostream>
#include <string>

using namespace std::chrono_literals;

struct User {
  int id;
  std::string name;
};

[[suspend]] User fetch_user(int id) {
  std::cout << "fetching user " << id << '\n';
  fermata::delay(20ms);
  return {id, "Ada"};
}

[[suspend]] std::string process(const User& user) {
  std::cout << "processing " << user.name << '\n';
  fermata::delay(20ms);
  return user.name + " (#" + std::to_string(user.id) + ")";
}

[[suspend]] int main() {
  const User user = fetch_user(7);
  const std::string label = process(user);
  std::cout << "result: " << label << '\n';
  return 0;
}
