// Reads the call graph off generated code, by following the continuation through that and the
// runtime alike.
#pragma once

#include "inspect/call_graph.h"
#include "inspect/frames.h"

namespace fermata {

class CallReader {
 public:
  explicit CallReader(CallGraph& graph) : graph_(graph) {}

  // Adds the function and all that it may call. Gives its index.
  std::size_t add(const clang::FunctionDecl& function);

  // Adds the bodies that are started on a StaticStack, and the functions that other files may call.
  void add_unit(const clang::ASTContext& context);

 private:
  void read_plain(const clang::FunctionDecl& definition, CallGraph::Function& into);
  void read_machine(const clang::CallExpr& entry, CallGraph::Function& into);
  void read_call(const clang::CallExpr& call, std::uint64_t offset, CallGraph::Function& into);

  CallGraph& graph_;
  llvm::DenseMap<const clang::FunctionDecl*, std::size_t> indices_;
};

}  // namespace fermata
