// The suspend functions on a suspended coroutine's stack. It costs running code nothing.
#pragma once

#include <fermata/base/coroutine.hpp>
#include <fermata/platform/symbols.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace fermata::detail {

// Calls `visit(abi::Resume, line)` for each frame, innermost first. Nobody may run the
// coroutine meanwhile. A function that ends in its only suspend call has no frame.
template <class Visit>
void for_each_frame(Coroutine& coroutine, Visit visit) {
  for (abi::Position at = coroutine.leaf(); at.top != nullptr;) {
    abi::Walk walk{};
    walk.ask(at, abi::Request::describe);
    // The link at the bottom of a segment belongs to no frame.
    if (abi::used_in_segment(at) != abi::link_size)
      visit(abi::load<abi::Resume>(abi::resume_cell(at)), walk.line);
    at = walk.caller();
  }
}

// The symbol of a frame is `Machine<Result, function(Call, parameters)::body, ...>::resume`.
// Empty for any other symbol.
inline std::string function_in(std::string_view symbol) {
  constexpr std::string_view machine = "fermata::abi::detail::Machine<";
  if (symbol.substr(0, machine.size()) != machine) return {};
  std::size_t begin = 0;
  std::size_t end = 0;
  int depth = 0;
  for (std::size_t at = machine.size(); at < symbol.size(); ++at) {
    if (std::string_view("<({").find(symbol[at]) != std::string_view::npos) ++depth;
    if (std::string_view(">)}").find(symbol[at]) != std::string_view::npos) --depth;
    if (depth != 0) continue;
    if (symbol[at] == ',' && begin != 0) break;
    if (symbol[at] == ',') begin = at + 2;
    if (symbol.substr(at, 2) == "::") end = at;
  }
  std::string name(symbol.substr(begin, end - begin));
  for (const std::string_view noise :
       {(FERMATA_QUOTE_EXPANDED(FERMATA_VERSION_NAMESPACE) "::"), "[abi:cxx11]",
        "fermata::abi::Call, ", "fermata::abi::Call", "_fermata", "(anonymous namespace)::"}) {
    for (std::size_t at = 0; (at = name.find(noise, at)) != std::string::npos;) {
      name.erase(at, noise.size());
    }
  }
  const std::size_t lambda =
      std::min({name.find("::{lambda"), name.find("::'lambda"), name.find("::$_")});
  return lambda != std::string::npos ? "a lambda in " + name.substr(0, lambda) : name;
}

// One line per frame, each after `indent`. The runtime's own frames for waiting are left out.
inline std::string backtrace_of(Coroutine& coroutine, const std::string& indent, Symbols& symbols) {
  constexpr std::size_t most_frames = 32;
  std::string text;
  std::size_t frames = 0;
  for_each_frame(coroutine, [&](abi::Resume resume, unsigned line) {
    const std::string& symbol = symbols.name_at(reinterpret_cast<std::uintptr_t>(resume));
    if (symbol.find("WaitFrame") != std::string::npos || ++frames > most_frames) return;
    const std::string function = function_in(symbol);
    text += indent + "in " +
            (symbol.empty()     ? "a function with no symbol"
             : function.empty() ? symbol
                                : function) +
            (line != 0 ? ", at line " + std::to_string(line) : "") + "\n";
  });
  if (frames > most_frames) {
    text += indent + "and " + std::to_string(frames - most_frames) + " more frames\n";
  }
  return text;
}

}  // namespace fermata::detail
