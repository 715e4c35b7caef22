// What the tool knows of fermata::StaticStack.
#pragma once

#include "frontend/parse.h"
#include "inspect/call_graph.h"

namespace fermata {

// The instantiations of detail::demand_stack: one for each kind of body and stack that meet.
std::vector<const clang::FunctionDecl*> stack_demands(const clang::ASTContext& context);

// What the first `StaticStack<>` of the unit declares; null if there is none.
const clang::NamedDecl* first_computed_stack(const ParsedUnit& unit);

// Makes each `StaticStack<>` a type of its own, whose size is a macro.
std::vector<ComputedStack> name_computed_stacks(const ParsedUnit& unit, Edits& edits);
std::string size_macro(std::uint64_t key);
inline constexpr char size_macro_prefix[] = "FERMATA_STACK_";

// In generated code: whether an object of the type contains such a stack.
bool holds_computed_stack(clang::QualType type);

}  // namespace fermata
