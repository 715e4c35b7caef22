// Runs Clang over one file.
#pragma once

#include "diagnostics/reporter.h"
#include "frontend/clang.h"
#include "frontend/invocation.h"
#include "frontend/tokens.h"

namespace fermata {

class MacroLog;

struct ParsedUnit {
  clang::ASTContext& context;
  const Tokens& tokens;
  Reporter& reporter;
  const MacroLog& macros;
};

// The second line of an output that holds its forced headers.
inline constexpr char without_forced_headers[] = "// Compile this file without -include.\n";

using UseUnit = std::function<void(const ParsedUnit&)>;

enum class Diagnostics : std::uint8_t { printed, printed_if_compiled, hidden };

// Parses the input with the predefined macros of the target compiler, if that is known. If Clang
// cannot compile what they select, it tries again with its own macros in more of the files. Calls
// `use` after each attempt, whether it compiled or not. False if Clang or `use` reported an error.
bool parse(const ParseRequest& request, Diagnostics diagnostics, const UseUnit& use);

// Calls `use` with the tokens that the target compiler will see, or a GCC if it is not known. The
// syntax tree is empty, and no diagnostic is printed. False if Clang could not even start.
bool preprocess(const ParseRequest& request, const UseUnit& use);

}  // namespace fermata
