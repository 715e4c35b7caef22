#include "program.hpp"

#include <cstddef>
#include <sstream>

#include "prelude.hpp"
#include "rules.hpp"

namespace fermata::generator {
namespace {

// Productions break lines but do not indent them.
std::string indented(const std::string& text) {
  std::istringstream lines(text);
  std::string result;
  std::size_t depth = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty()) {
      if (line.front() == '}') --depth;
      result.append(2 * depth, ' ');
      if (line.back() == '{') ++depth;
    }
    result += line + '\n';
  }
  return result;
}

}  // namespace

std::string random_program(std::uint64_t seed, unsigned function_count) {
  Grammar grammar{Random(seed)};
  grammar.add(expression_rules());
  grammar.add(statement_rules());
  grammar.add(function_rules());

  std::string functions;
  std::string cases;
  for (unsigned index = 0; index < function_count; ++index) {
    functions += grammar.expand("\n$function\n");
    // Two calls, so that a template is likely to be instantiated in two ways.
    const std::string call = "refuel();\nnote(" + grammar.newest("call") + ");\n";
    cases += "case " + std::to_string(index) + ": {\n";
    cases += grammar.expand(call + call);
    cases += "break;\n}\n";
  }

  const std::string count = std::to_string(function_count);
  return "// Made by: random_program " + std::to_string(seed) + " " + count + "\n" + prelude +
         indented(functions + "\nvoid call_function(int index) {\nswitch (index) {\n" + cases +
                  "}\n}\n\nvoid scenario() { run_functions(" + count + "); }\n");
}

}  // namespace fermata::generator
