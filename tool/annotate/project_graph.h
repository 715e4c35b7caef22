// The summaries of all translation units, joined, and the annotations that follow from them.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <map>

#include "annotate/summary.h"
#include "diagnostics/diagnostic.h"

namespace fermata {

struct AnnotationPlan {
  struct Message {
    std::string location;
    Diagnostic diagnostic;
  };

  // An error or a warning, then notes that follow its call chain down to a suspend function.
  using Blocker = std::vector<Message>;

  std::map<std::string, std::vector<Summary::Insertion>> insertions_by_path;  // sorted by offset
  std::vector<Blocker> blockers;
};

class ProjectGraph {
 public:
  void add_summary(Summary summary);
  // C code cannot call a suspend function. Call this after all calls of add_summary.
  void add_c_source(const std::string& path, const std::string& text);

  // Finds the smallest set of functions that must have [[suspend]]. A function that cannot have it
  // is reported, and its callers stay plain.
  [[nodiscard]] AnnotationPlan plan_annotations() const;

 private:
  class Planner;
  using FunctionIndex = Summary::FunctionIndex;

  FunctionIndex add_function(Summary::Function function);

  Summary project_;  // without its symbols
  llvm::StringMap<FunctionIndex> indices_by_key_;
  // The functions that each symbol names, and whether one of the files defines it through them.
  llvm::StringMap<std::map<FunctionIndex, bool>> functions_by_symbol_;
  std::map<FunctionIndex, std::string> c_use_locations_;
};

}  // namespace fermata
