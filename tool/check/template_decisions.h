// A template of the user's may tell a substitute from the function pointer that it replaces, as
// with std::is_pointer. What its instantiations decide must be the same in both parses.
#pragma once

#include <set>
#include <string>
#include <tuple>

#include "frontend/clang.h"

namespace fermata {

// Each with its file and line: the value of a constant, the overload that a call selects, or the
// number of copies of a static variable.
using TemplateDecisions = std::set<std::tuple<std::string, unsigned, std::string>>;

TemplateDecisions collect_template_decisions(const clang::ASTContext& context);

}  // namespace fermata
