// The checks that run before lowering. docs/diagnostics.md lists their errors.
#pragma once

#include "check/suspend_analysis.h"
#include "frontend/parse.h"

namespace fermata {

void check_declarations(const ParsedUnit& unit, const SuspendAnalysis& analysis);
void check_calls(const ParsedUnit& unit, const SuspendAnalysis& analysis);
void check_bodies(const ParsedUnit& unit, const SuspendAnalysis& analysis);
void check_captures(const ParsedUnit& unit, const SuspendAnalysis& analysis);
void check_parameters(const ParsedUnit& unit, const SuspendAnalysis& analysis);
void check_openmp(const ParsedUnit& unit, const SuspendAnalysis& analysis);
void check_lowered_copies(const ParsedUnit& unit, const SuspendAnalysis& analysis);
void check_locks(const ParsedUnit& unit, const SuspendAnalysis& analysis);
void check_sequences(const ParsedUnit& unit, const SuspendAnalysis& analysis);
// These give only warnings.
void check_blocking_calls(const ParsedUnit& unit, const SuspendAnalysis& analysis);
void check_cancellation(const ParsedUnit& unit, const SuspendAnalysis& analysis);

// Parts of the checks above, which `fermata annotate` runs one at a time.
void check_call(const ParsedUnit& unit, const SuspendAnalysis& analysis, const CallSite& site);
void check_reference(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                     const FunctionReference& reference);
// Each call of a standard mutex's lock(), with each suspension point before its unlock().
std::vector<std::pair<const clang::CallExpr*, const clang::CallExpr*>> find_locked_calls(
    const clang::FunctionDecl& function, const SuspendAnalysis& analysis);

bool is_standard_mutex(const clang::CXXRecordDecl* record);

// Whether it is a lambda that the reader of a sequence may call again; see abi::Reentry.
bool is_sequence_body(const clang::FunctionDecl& function);

// Whether it is a lambda that is called with the `emit` of a flow alone.
bool is_flow_body(const clang::FunctionDecl& function);

bool is_yield(const clang::FunctionDecl& callee);

// Whether it has that name in the namespace fermata.
bool is_runtime_name(const clang::NamedDecl& decl, llvm::StringRef name);

// The error for a kind of function that cannot be a suspend function; null if it can.
const DiagnosticKind* diagnose_unsupported_declaration(const WrittenFunction& written);

// What happens when an object of the type is constructed from an rvalue.
enum class MoveConstructibility : std::uint8_t {
  moves,   // by move constructors and bitwise copies only
  copies,  // by a user-provided copy constructor, or into a second object with a destructor
  immovable,
};
MoveConstructibility classify_move_constructor(clang::QualType type);

// Whether it is a static local of which a program could notice a second copy.
bool has_static_state(const clang::Decl* decl);

bool has_hidden_destructor(clang::QualType type);

// False if the size may change after this parse: for a closure, which each compiler lays out in its
// own way, for a StaticStack, and for what contains one.
bool has_portable_size(clang::QualType type);

}  // namespace fermata
