// Libraries count on their small templates being inlined. A lowered copy looks too large for that
// to a compiler, because of the paths that suspend, so the tool decides by the size of the source.
#pragma once

#include "check/suspend_analysis.h"
#include "frontend/tokens.h"

namespace fermata {

class InliningPlan {
 public:
  InliningPlan(const Tokens& tokens, const SuspendAnalysis& analysis)
      : tokens_(tokens), analysis_(analysis) {}

  // For the definition of a template with no attribute.
  [[nodiscard]] bool is_always_inlined(const clang::FunctionDecl& written) {
    return compute_inlined_size(written).has_value();
  }

  // Bytes that the function reserves above its frame. The capacity checks of inlined callees then
  // fold away, and no segment boundary lies under the calls of an inner loop.
  [[nodiscard]] unsigned get_callee_capacity(const clang::FunctionDecl& written);

 private:
  // Of the longest chain of lowered copies and lambdas that the function calls.
  unsigned compute_call_depth(const clang::FunctionDecl& function);
  // In tokens, with the callees that are inlined into it. Empty if it is not always inlined.
  std::optional<std::size_t> compute_inlined_size(const clang::FunctionDecl& function);

  const Tokens& tokens_;
  const SuspendAnalysis& analysis_;
  // By the location of the body, which all instantiations share.
  llvm::DenseMap<clang::SourceLocation, std::optional<std::size_t>> sizes_;
  llvm::DenseSet<clang::SourceLocation> open_bodies_;
  llvm::DenseMap<clang::SourceLocation, unsigned> depths_;
};

}  // namespace fermata
