#include "lower/inlining_plan.h"

#include "frontend/callee.h"

namespace fermata {

std::optional<std::size_t> InliningPlan::compute_inlined_size(const clang::FunctionDecl& function) {
  constexpr std::size_t max_inlined_tokens = 200;
  const clang::Stmt* body = function.getBody();
  if (body == nullptr || is_lambda(&function) || SuspendAnalysis::is_declared_suspend(function) ||
      function.hasAttr<clang::NoInlineAttr>() || function.hasAttr<clang::TargetAttr>())
    return std::nullopt;
  const clang::SourceLocation key = body->getBeginLoc();
  if (const auto known = sizes_.find(key); known != sizes_.end()) return known->second;

  const TokenRange text = tokens_.range(body->getSourceRange());
  bool is_inlinable = text.end - text.begin <= max_inlined_tokens;
  std::map<clang::SourceLocation, std::size_t> sizes_by_call;
  open_bodies_.insert(key);
  for (const clang::FunctionDecl* instantiation : analysis_.instantiations(function)) {
    for (const CallSite* site : analysis_.calls_from(*instantiation)) {
      const clang::Stmt* callee_body = site->callee->getBody();
      // Each cycle needs one function that is not inlined. The runtime hides its calls.
      is_inlinable = is_inlinable && !is_in_runtime(site->callee) &&
                     (callee_body == nullptr || !open_bodies_.contains(callee_body->getBeginLoc()));
      if (!is_inlinable) break;
      std::size_t& size = sizes_by_call[get_call_location(*site->call)];
      size = std::max(size, compute_inlined_size(*site->callee).value_or(0));
    }
  }
  open_bodies_.erase(key);
  std::size_t total = text.end - text.begin;
  for (const auto& [call, size] : sizes_by_call) total += size;
  return sizes_[key] =
             is_inlinable && total <= max_inlined_tokens ? std::optional(total) : std::nullopt;
}

unsigned InliningPlan::get_callee_capacity(const clang::FunctionDecl& written) {
  // An estimate. If it is too low, a callee's own check finds more capacity.
  constexpr unsigned bytes_per_frame = 48;
  constexpr unsigned max_depth = 8;
  return is_always_inlined(written)
             ? 0
             : bytes_per_frame * std::min(compute_call_depth(written), max_depth);
}

unsigned InliningPlan::compute_call_depth(const clang::FunctionDecl& function) {
  const clang::SourceLocation key = function.getBody()->getBeginLoc();
  if (const auto [known, is_new] = depths_.try_emplace(key, 0); !is_new) return known->second;
  unsigned depth = 0;
  for (const clang::FunctionDecl* instantiation : analysis_.instantiations(function)) {
    for (const CallSite* site : analysis_.calls_from(*instantiation)) {
      if (!SuspendAnalysis::is_declared_suspend(*site->callee))
        depth = std::max(depth, 1 + compute_call_depth(*site->callee));
    }
  }
  return depths_[key] = depth;
}

}  // namespace fermata
