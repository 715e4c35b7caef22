#include "driver/stacks.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FileSystem.h>

#include "diagnostics/table.h"
#include "driver/calls_file.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "driver/stack_sizes.h"

namespace fermata {
namespace {

// The graphs of several files as one. A file joins it when one of its functions may be called.
class Program {
 public:
  llvm::Error add_file(const std::string& path) {
    File& file = files_.emplace_back(File{path, {}, false});
    if (llvm::Error error = read_calls_file(path).moveInto(file.calls)) return error;
    llvm::append_range(stacks, file.calls.computed_stacks);
    if (file.calls.has_graph) join(file);
    return llvm::Error::success();
  }

  std::vector<std::size_t> find_definitions(std::size_t function) {
    const CallGraph::Function requested = graph.functions[function];
    for (File& file : files_) {
      if (file.has_joined || !llvm::is_contained(file.calls.identifiers, requested.identifier))
        continue;
      if (llvm::Error error = complete_graph(file.path, file.calls))
        is_whole = print_error(std::move(error));
      join(file);
    }
    // A strong definition takes the place of a weak one, and two weak ones call no other.
    std::vector<std::size_t> found = definitions_.lookup(requested.symbol);
    if (requested.is_defined)
      llvm::erase_if(found, [&](std::size_t other) { return graph.functions[other].is_weak; });
    return found;
  }

  CallGraph graph;
  std::vector<ComputedStack> stacks;
  bool is_whole = true;

 private:
  struct File {
    std::string path;
    CallsFile calls;
    bool has_joined;
  };

  void join(File& file) {
    file.has_joined = true;
    const std::size_t base = graph.functions.size();
    for (CallGraph::Function& function : file.calls.graph.functions) {
      for (CallGraph::Call& call : function.calls) call.callee += base;
      if (function.is_defined && !function.symbol.empty())
        definitions_[function.symbol].push_back(graph.functions.size());
      graph.functions.push_back(std::move(function));
    }
    for (CallGraph::Start& start : file.calls.graph.starts) {
      start.call.callee += base;
      graph.starts.push_back(std::move(start));
    }
  }

  std::vector<File> files_;
  llvm::StringMap<std::vector<std::size_t>> definitions_;
};

llvm::Error read_inputs(const Options& options, Program& program) {
  for (const std::string& path : options.calls_files) {
    if (llvm::Error error = program.add_file(make_absolute_output(path))) return error;
  }
  for (const std::string& path : options.sizes_headers) {
    llvm::Expected<std::vector<ComputedStack>> stacks = read_sizes_header(path);
    if (!stacks) return stacks.takeError();
    llvm::append_range(program.stacks, *stacks);
  }
  return llvm::Error::success();
}

// What has been compiled with a size keeps it.
bool take_settled_sizes(llvm::ArrayRef<ComputedStack> stacks, StackSizes& sizes) {
  for (const ComputedStack& stack : stacks) {
    if (!stack.has_size) continue;
    const std::uint64_t size = sizes.try_emplace(stack.key, stack.size).first->second;
    if (size != stack.size) {
      return print_error(
          make_error(diag::err_conflicting_stack_sizes, size, stack.size, stack.name));
    }
  }
  return true;
}

bool compute_other_sizes(llvm::ArrayRef<ComputedStack> stacks, const StackCheck& check,
                         StackSizes& sizes) {
  for (const ComputedStack& stack : stacks) {
    if (sizes.count(stack.key) != 0) continue;
    const std::optional<std::uint64_t> size = check.needed_size(stack.key);
    if (!size) {
      check.explain_missing_size(stack.key);
      return false;
    }
    sizes[stack.key] = *size;
  }
  return true;
}

bool write_header(const std::string& path, llvm::ArrayRef<ComputedStack> stacks,
                  const StackSizes& sizes) {
  std::map<std::uint64_t, ComputedStack> requested;
  for (const ComputedStack& stack : stacks) {
    if (!stack.has_size) (requested[stack.key] = stack).size = sizes.at(stack.key);
  }
  const std::string text = sizes_header(llvm::to_vector(llvm::make_second_range(requested)));
  llvm::Error error = write_file_if_different(path, text);
  return !error || print_error(std::move(error));
}

bool check_program(const Options& options, const std::string& output, llvm::raw_ostream& summary) {
  Program program;
  if (llvm::Error error = read_inputs(options, program)) return print_error(std::move(error));
  const auto find = [&](std::size_t function) { return program.find_definitions(function); };
  const StackCheck check(program.graph, find);
  StackSizes sizes;
  if (!program.is_whole || !take_settled_sizes(program.stacks, sizes) ||
      !compute_other_sizes(program.stacks, check, sizes) ||
      !check.passes(sizes, options.is_partial))
    return false;
  summary << check.summary(sizes);
  return output.empty() || write_header(output, program.stacks, sizes);
}

}  // namespace

bool check_stacks(const Options& options, llvm::raw_ostream& summary) {
  const std::string output = make_absolute_output(options.output);
  if (check_program(options, output, summary)) return true;
  remove_if_generated(output, sizes_header_signature);
  return false;
}

}  // namespace fermata
