// Inference follows direct calls only. Where a template reaches a suspend function through a
// pointer, the source gets an equivalent expression that makes direct calls, and is parsed again.
#pragma once

#include <map>
#include <string>

#include "check/suspend_analysis.h"
#include "frontend/parse.h"

namespace fermata {

struct Substitutions {
  std::map<std::string, std::string> texts_by_file;
  // For the macros that turn their arguments into strings.
  std::map<std::string, std::string> originals_by_replacement;
};

// Whether it calls its argument from plain code, as the constructor of std::function does.
bool erases_type(const clang::FunctionDecl& callee);
// Whether the name of a suspend function gets a substitute if it is the argument at `index`.
bool accepts_function_name(const clang::FunctionDecl& callee, std::size_t index);
bool is_call_from_visit_table(const CallSite& site, const SuspendAnalysis& analysis);

// Returns whether it changed a file.
bool add_substitutions(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                       Substitutions& substitutions);

void restore_stringized_arguments(const ParsedUnit& unit, const Substitutions& substitutions,
                                  Edits& edits);

}  // namespace fermata
