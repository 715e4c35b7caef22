#include "cmake/code_model.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/StringSaver.h>

#include <filesystem>

#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "frontend/msvc_flags.h"

namespace fermata::cmake {
namespace {

using llvm::json::Value;

// The file API omits each member whose value is empty or false.
const Value& get_member(const Value& object, llvm::StringRef key) {
  static const Value null = nullptr;
  const Value* member = object.getAsObject() != nullptr ? object.getAsObject()->get(key) : nullptr;
  return member != nullptr ? *member : null;
}

std::string get_string(const Value& object, llvm::StringRef key) {
  return get_member(object, key).getAsString().value_or("").str();
}

bool get_boolean(const Value& object, llvm::StringRef key) {
  return get_member(object, key).getAsBoolean().value_or(false);
}

const llvm::json::Array& get_array(const Value& object, llvm::StringRef key) {
  static const llvm::json::Array empty;
  const llvm::json::Array* array = get_member(object, key).getAsArray();
  return array != nullptr ? *array : empty;
}

llvm::Expected<Value> read_json(const std::string& path) {
  llvm::Expected<std::string> text = read_file(path);
  if (!text) return text.takeError();
  llvm::Expected<Value> value = llvm::json::parse(*text);
  if (!value) return make_error(diag::err_cannot_read, path, llvm::toString(value.takeError()));
  return value;
}

// Returns the code model's own file. The current index is the one with the greatest name.
llvm::Expected<Value> read_reply(const std::string& reply_directory) {
  std::string index_name;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(reply_directory, error)) {
    const std::string name = entry.path().filename();
    if (llvm::StringRef(name).starts_with("index-")) index_name = std::max(index_name, name);
  }
  if (index_name.empty()) return nullptr;
  llvm::Expected<Value> index = read_json(join_path(reply_directory, index_name));
  if (!index) return index;
  for (const Value& object : get_array(*index, "objects")) {
    if (get_string(object, "kind") == "codemodel" &&
        get_member(get_member(object, "version"), "major") == 2) {
      return read_json(join_path(reply_directory, get_string(object, "jsonFile")));
    }
  }
  return nullptr;
}

// A fragment is quoted for the shell, and then for Make or Ninja, which doubles each dollar sign.
void append_fragment(llvm::StringRef fragment, Flags& flags) {
  std::string unescaped;
  for (; !fragment.empty(); fragment = fragment.drop_front(fragment.starts_with("$$") ? 2 : 1))
    unescaped += fragment.front();
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(unescaped, saver, words);
  llvm::append_range(flags, words);
}

// In the order of CMake's compile commands.
Flags get_flags(const Value& group) {
  Flags options;
  for (const Value& fragment : get_array(group, "compileCommandFragments"))
    append_fragment(get_string(fragment, "fragment"), options);
  Flags flags;
  const std::string sysroot = get_string(get_member(group, "sysroot"), "path");
  if (!sysroot.empty()) flags.push_back("--sysroot=" + sysroot);
  for (const Value& definition : get_array(group, "defines"))
    flags.push_back("-D" + get_string(definition, "define"));
  for (const Value& directory : get_array(group, "includes")) {
    const std::string path = get_string(directory, "path");
    flags.push_back(get_boolean(directory, "isSystem")
                        ? spell_flag("-isystem" + path, has_msvc_syntax(options))
                        : "-I" + path);
  }
  llvm::append_range(flags, options);
  return flags;
}

void read_sources(const Value& description, const std::string& top_directory, ModelTarget& target) {
  const llvm::json::Array& groups = get_array(description, "compileGroups");
  for (const Value& entry : get_array(description, "sources")) {
    ModelSource& source =
        target.sources_by_path[join_path(top_directory, get_string(entry, "path"))];
    source.is_generated = get_boolean(entry, "isGenerated");
    const std::uint64_t group_index =
        get_member(entry, "compileGroupIndex").getAsUINT64().value_or(groups.size());
    source.is_compiled_as_cxx =
        group_index < groups.size() && get_string(groups[group_index], "language") == "CXX";
    if (source.is_compiled_as_cxx) source.flags = get_flags(groups[group_index]);
  }
}

llvm::Expected<CodeModel> read_targets(const std::string& reply_directory, const Value& top_paths,
                                       const llvm::json::Array& entries) {
  std::map<std::string, std::string> names_by_id;
  for (const Value& entry : entries)
    names_by_id[get_string(entry, "id")] = get_string(entry, "name");
  CodeModel model;
  for (const Value& entry : entries) {
    llvm::Expected<Value> description =
        read_json(join_path(reply_directory, get_string(entry, "jsonFile")));
    if (!description) return description.takeError();
    const auto get_directory = [&](llvm::StringRef key) {
      return join_path(get_string(top_paths, key),
                       get_string(get_member(*description, "paths"), key));
    };
    ModelTarget& target = model[get_string(entry, "name")];
    target.source_directory = get_directory("source");
    target.binary_directory = get_directory("build");
    read_sources(*description, get_string(top_paths, "source"), target);
    for (const Value& dependency : get_array(*description, "dependencies"))
      target.dependencies.push_back(names_by_id[get_string(dependency, "id")]);
  }
  return model;
}

}  // namespace

std::string join_path(const std::string& directory, const std::string& path) {
  return (std::filesystem::path(directory) / path).lexically_normal().generic_string();
}

llvm::Expected<CodeModel> read_code_model(const std::string& build_directory,
                                          const std::string& configuration) {
  const std::string reply_directory = join_path(build_directory, ".cmake/api/v1/reply");
  llvm::Expected<Value> reply = read_reply(reply_directory);
  if (!reply) return reply.takeError();
  for (const Value& entry : get_array(*reply, "configurations")) {
    if (get_string(entry, "name") == configuration)
      return read_targets(reply_directory, get_member(*reply, "paths"),
                          get_array(entry, "targets"));
  }
  return make_error(diag::err_no_code_model, configuration, build_directory);
}

}  // namespace fermata::cmake
