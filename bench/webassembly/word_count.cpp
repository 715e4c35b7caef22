// A small application, for the size of its download: it awaits a text and counts its words.
#include <iostream>
#include <map>
#include <regex>
#include <string>

#include "peer.hpp"

SUSPEND int main() {
  const auto promise = emscripten::val::global("Promise").call<emscripten::val>(
      "resolve", emscripten::val("to be or not to be"));
  const auto text = await_promise(promise).as<std::string>();
  const std::regex word("[a-z]+");
  std::map<std::string, int> counts;
  for (std::sregex_iterator match(text.begin(), text.end(), word), end; match != end; ++match) {
    ++counts[match->str()];
  }
  std::cout << counts.size() << ' ' << counts["be"] << '\n';
  return 0;
}
