// Whether a coroutine that has no parent job can outlive the locals of the function that starts it.
#pragma once

#include "check/control_flow.h"
#include "check/library.h"
#include "check/suspend_analysis.h"

namespace fermata {

// Whether it is start_coroutine or ManualLoop::start.
bool starts_detached_coroutine(const CallOperands& call);

// Whether the coroutine may still be running or queued when that call returns.
bool may_outlive_start(const CallOperands& call, const SuspendAnalysis& analysis);

// Whether the caller may wait for the coroutine between `start` and the destruction of `variable`:
// it runs code that can block or drive a loop, or reads one of the `shared_variables`.
bool may_wait_within_lifetime(const ControlFlow& control_flow, const clang::CallExpr& start,
                              const clang::VarDecl& variable,
                              const llvm::DenseSet<const clang::Decl*>& shared_variables);

}  // namespace fermata
