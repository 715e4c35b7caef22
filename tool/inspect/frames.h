// Reads frames off generated code, from the constants that the runtime's templates compute.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "frontend/clang.h"
#include "ir/report.h"

namespace fermata {

// Whether this is the function, or a specialization of the template, fermata::abi::`name`.
bool is_in_abi(const clang::NamedDecl* decl, llvm::StringRef name);

// Whether it is the type of a continuation.
bool is_call(clang::QualType type);
bool is_slot_guard(const clang::CXXRecordDecl* record);

// With its template arguments and parameter types, as the user declared it.
std::string instance_name(const clang::FunctionDecl& function);

// The call of abi::enter in a lowered function; null if that has no frame.
const clang::CallExpr* machine_entry(const clang::FunctionDecl& function);

// Offsets count from where the caller's frame ends, as if no segment ended in between.
class FrameLayout {
 public:
  explicit FrameLayout(const clang::CallExpr& entry);

  // Where the frame or slot that the expression names ends; empty if it names neither.
  [[nodiscard]] std::optional<std::uint64_t> end_of(const clang::Expr& scope) const;

  const clang::CXXRecordDecl* machine = nullptr;
  const clang::CXXMethodDecl* body = nullptr;
  std::vector<const clang::VarDecl*> slots;
  llvm::DenseMap<const clang::Decl*, std::uint64_t> ends;
  std::uint64_t word = 0;
  std::uint64_t header = 0;
  std::uint64_t head = 0;      // in front of the scalars
  std::uint64_t reserved = 0;  // behind the innermost slot
  std::uint64_t size = 0;
  std::uint64_t entry_capacity = 0;  // that the entry checks for
};

void describe_frame(const clang::CallExpr& entry, const FunctionReport& function,
                    Instance& instance);

}  // namespace fermata
