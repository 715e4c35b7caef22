#include "driver/target_macros.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include "driver/compiler.h"

namespace fermata {
namespace {

std::string get_canonical_path(llvm::StringRef path) {
  llvm::SmallString<256> canonical;
  return (llvm::sys::fs::real_path(path, canonical) ? path : canonical.str()).str();
}

// Replays the output of `-E -dD`, in which directives stand between the lines that they affect.
class DefinitionTracker {
 public:
  DefinitionTracker(const clang::ASTContext& context, llvm::ArrayRef<MacroUse> uses)
      : language_(context.getLangOpts()) {
    for (const MacroUse& use : uses) {
      const clang::PresumedLoc location = context.getSourceManager().getPresumedLoc(use.invocation);
      files_[get_canonical_path(location.getFilename())].uses.emplace(location.getLine(), &use);
      definitions_[use.name];
    }
  }

  void replay(llvm::StringRef output) {
    for (llvm::StringRef line : llvm::split(output, '\n')) {
      unsigned next_line_number = 0;
      if (line.consume_front("# ") && !line.consumeInteger(10, next_line_number)) {
        change_file(line);
        line_number_ = next_line_number;
        continue;
      }
      compare_up_to(line_number_++);
      if (line.consume_front("#define ")) define(line);
      if (line.consume_front("#undef ")) undefine(line.trim());
    }
    compare_up_to(end_of_file);
  }

  [[nodiscard]] bool is_mismatch(const MacroUse& use) const {
    // The output does not show what `#pragma pop_macro` restores.
    if (use.is_restored) return all_definitions_.count(use.definition) == 0;
    const auto found = has_matched_.find(&use);
    return found != has_matched_.end() && !found->second;
  }

 private:
  static constexpr unsigned end_of_file = ~0U;

  struct File {
    std::multimap<unsigned, const MacroUse*> uses;  // by line number
    unsigned last_compared_line = 0;
  };

  // `marker` is the rest of a line marker: the quoted path, then 1 on entry or 2 on return.
  void change_file(llvm::StringRef marker) {
    const auto [path, flags] = marker.split('"').second.rsplit('"');
    if (flags.starts_with(" 2")) compare_up_to(end_of_file);
    File*& file = files_by_spelling_[path];
    if (file == nullptr) file = &files_[get_canonical_path(unescape(path))];
    file_ = file;
    if (flags.starts_with(" 1")) file_->last_compared_line = 0;
  }

  // GCC escapes backslashes and quotes; Clang also writes other bytes in octal.
  static std::string unescape(llvm::StringRef text) {
    std::string result;
    while (!text.empty()) {
      unsigned char byte = 0;
      if (text.consume_front("\\") && !text.take_front(3).getAsInteger(8, byte)) {
        result += static_cast<char>(byte);
        text = text.substr(3);
      } else {
        result += text.take_front();
        text = text.substr(1);
      }
    }
    return result;
  }

  // In a file that is included several times, one match is enough.
  void compare_up_to(unsigned line_number) {
    if (file_ == nullptr || line_number <= file_->last_compared_line) return;
    for (const auto& [line, use] :
         llvm::make_range(file_->uses.upper_bound(file_->last_compared_line),
                          file_->uses.upper_bound(line_number))) {
      has_matched_[use] |= definitions_[use->name] == use->definition;
    }
    file_->last_compared_line = line_number;
  }

  void define(llvm::StringRef text) {
    const auto found = definitions_.find(text.take_front(text.find_first_of(" (")));
    if (found == definitions_.end()) return;
    found->second = normalize_definition(text, language_);
    all_definitions_.insert(found->second);
  }

  void undefine(llvm::StringRef name) {
    if (definitions_.contains(name)) definitions_[name].clear();
  }

  const clang::LangOptions& language_;
  std::map<std::string, File> files_;
  llvm::StringMap<File*> files_by_spelling_;
  File* file_ = nullptr;
  unsigned line_number_ = 0;
  llvm::StringMap<std::string> definitions_;  // only of the macros that are used
  std::set<std::string> all_definitions_;
  std::map<const MacroUse*, bool> has_matched_;
};

}  // namespace

llvm::Expected<std::vector<MacroUse>> find_target_macro_mismatches(const ParseRequest& request,
                                                                   const clang::ASTContext& context,
                                                                   llvm::ArrayRef<MacroUse> uses) {
  std::vector<MacroUse> mismatches;
  if (uses.empty()) return mismatches;
  llvm::Expected<std::string> output = preprocess_with_target_compiler(request);
  if (!output) return output.takeError();
  DefinitionTracker tracker(context, uses);
  tracker.replay(*output);
  llvm::copy_if(uses, std::back_inserter(mismatches),
                [&](const MacroUse& use) { return tracker.is_mismatch(use); });
  return mismatches;
}

}  // namespace fermata
