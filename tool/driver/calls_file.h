// What `--calls` writes about one file, for `fermata stacks` to read.
#pragma once

#include <llvm/Support/Error.h>

#include "frontend/invocation.h"
#include "inspect/call_graph.h"

namespace fermata {

// A graph takes a second parse, so a file that uses no StaticStack only says how to get its own.
struct CallsFile {
  std::vector<ComputedStack> computed_stacks;
  CallGraph graph;
  bool has_graph = false;
  std::vector<std::string> identifiers;  // of the suspend functions that the file defines

  std::string directory;
  std::string output;
  ParseRequest request;
};

std::string as_text(CallsFile file);
llvm::Expected<CallsFile> read_calls_file(const std::string& path);

// Parses the generated code, unless an earlier call has left the graph beside the file at `path`.
llvm::Error complete_graph(const std::string& path, CallsFile& file);

}  // namespace fermata
