// The name of a lowered function. It differs from the declared one, so that plain code sees the
// overload sets of the source.
#pragma once

#include "frontend/clang.h"

namespace fermata {

inline constexpr char lowered_call_operator[] = "operator_call_fermata";

// `read` gives `read_fermata`, and a member `operator++` gives `operator_plusplus_fermata`.
std::string get_lowered_name(const clang::FunctionDecl& function);

// Replaces each lowered name in `text` by the declared one.
std::string restore_declared_names(std::string text);

}  // namespace fermata
