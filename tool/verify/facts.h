// What must be the same in the source and in the generated code, for `fermata --verify`.
#pragma once

#include <map>
#include <set>
#include <string>

#include "check/suspend_analysis.h"

namespace fermata {

// Sentences such as "calls 'f'", by the file and line that they are about. #line makes those the
// same in both parses.
using Facts = std::map<std::pair<std::string, unsigned>, std::set<std::string>>;

// The layout of each class of the user's; and the callee, type and value category of each plain
// call and the value of each constant, in the functions that are lowered. Without `survey`, in all
// functions.
Facts collect_facts(const clang::ASTContext& context, const SuspendAnalysis* analysis);

}  // namespace fermata
