#include "driver/calls_file.h"

#include <llvm/Support/FileSystem.h>

#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "driver/yaml.h"
#include "inspect/measure.h"

LLVM_YAML_IS_FLOW_SEQUENCE_VECTOR(fermata::CallGraph::Call)
LLVM_YAML_IS_SEQUENCE_VECTOR(fermata::CallGraph::Function)
LLVM_YAML_IS_SEQUENCE_VECTOR(fermata::CallGraph::Start)
LLVM_YAML_IS_SEQUENCE_VECTOR(fermata::ComputedStack)

namespace llvm::yaml {

template <>
struct MappingTraits<fermata::CallGraph::Call> {
  static constexpr bool flow = true;
  static void mapping(IO& io, fermata::CallGraph::Call& call) {
    io.mapRequired("offset", call.offset);
    io.mapRequired("callee", call.callee);
  }
};

template <>
struct MappingTraits<fermata::CallGraph::Function> {
  static void mapping(IO& io, fermata::CallGraph::Function& function) {
    io.mapOptional("name", function.name, "");
    io.mapOptional("place", function.place, "");
    io.mapOptional("symbol", function.symbol, "");
    io.mapOptional("identifier", function.identifier, "");
    io.mapRequired("is_defined", function.is_defined);
    io.mapOptional("is_weak", function.is_weak, false);
    io.mapRequired("size", function.size);
    io.mapOptional("obstacle", function.obstacle, "");
    io.mapOptional("calls", function.calls);
  }
};

template <>
struct MappingTraits<fermata::CallGraph::Start> {
  static void mapping(IO& io, fermata::CallGraph::Start& start) {
    io.mapRequired("place", start.place);
    io.mapRequired("key", start.key);
    io.mapRequired("given_size", start.given_size);
    io.mapOptional("is_sequence", start.is_sequence, false);
    io.mapRequired("call", start.call);
  }
};

template <>
struct MappingTraits<fermata::ComputedStack> {
  static void mapping(IO& io, fermata::ComputedStack& stack) {
    io.mapRequired("key", stack.key);
    io.mapRequired("name", stack.name);
    io.mapRequired("has_size", stack.has_size);
    io.mapRequired("size", stack.size);
  }
};

template <>
struct MappingTraits<fermata::CallsFile> {
  static void mapping(IO& io, fermata::CallsFile& file) {
    std::string version = FERMATA_VERSION;
    io.mapRequired("fermata", version);
    if (version != FERMATA_VERSION) io.setError("another version of fermata wrote it");
    io.mapOptional("computed_stacks", file.computed_stacks);
    io.mapOptional("starts", file.graph.starts);
    io.mapOptional("functions", file.graph.functions);
    io.mapRequired("has_graph", file.has_graph);
    io.mapOptional("identifiers", file.identifiers);
    if (file.has_graph) return;
    io.mapRequired("directory", file.directory);
    io.mapRequired("output", file.output);
    io.mapRequired("input", file.request.input);
    io.mapRequired("runtime", file.request.runtime_include_directory);
    io.mapOptional("flags", file.request.flags);
    io.mapOptional("macros", file.request.compiler_macros);
  }

  static std::string validate(IO& /*io*/, fermata::CallsFile& file) {
    const auto is_known = [&](const fermata::CallGraph::Call& call) {
      return call.callee < file.graph.functions.size();
    };
    const bool is_whole =
        all_of(file.graph.starts, [&](const auto& start) { return is_known(start.call); }) &&
        all_of(file.graph.functions,
               [&](const auto& each) { return all_of(each.calls, is_known); });
    return is_whole ? "" : "a function is missing from it";
  }
};

}  // namespace llvm::yaml

namespace fermata {
namespace {

llvm::Expected<CallsFile> from_text(llvm::StringRef text, const std::string& path) {
  CallsFile file;
  const std::string error_message =
      text.contains("\nfermata:") ? parse_yaml(text, file) : "it names no version";
  if (error_message.empty()) return file;
  return make_error(diag::err_invalid_calls_file, path, error_message);
}

// Changes whenever the source is lowered again, as it is after an edit of any header.
std::string stamp_of(const std::string& path) {
  llvm::sys::fs::file_status status;
  std::ignore = llvm::sys::fs::status(path, status);
  return "# " + std::to_string(status.getLastModificationTime().time_since_epoch().count()) + "\n";
}

}  // namespace

std::string as_text(CallsFile file) { return format_yaml(file); }

llvm::Expected<CallsFile> read_calls_file(const std::string& path) {
  llvm::Expected<std::string> text = read_file(path);
  if (!text) return text.takeError();
  return from_text(*text, path);
}

llvm::Error complete_graph(const std::string& path, CallsFile& file) {
  if (file.has_graph) return llvm::Error::success();
  const std::string cache = path + ".graph";
  const std::string stamp = stamp_of(path);
  const std::string cached = read_if_regular_file(cache);
  if (llvm::StringRef(cached).starts_with(stamp)) return from_text(cached, cache).moveInto(file);

  if (llvm::Error error = read_file(file.output).moveInto(file.request.replacement)) return error;
  if (llvm::Error error = change_directory(file.directory)) return error;
  if (!read_call_graph(file.request, file.graph))
    return make_error(diag::err_generated_code_not_parsed, file.request.input);
  file.has_graph = true;
  return write_file(cache, stamp + as_text(file));
}

}  // namespace fermata
