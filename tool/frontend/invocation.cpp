#include "frontend/invocation.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Option/ArgList.h>

#include "frontend/llvm_versions.h"
#include "frontend/msvc_flags.h"
#include "frontend/resource_directory.h"

namespace fermata {
namespace {

using namespace clang_options;

// One option, with the words that hold its value.
struct Argument {
  llvm::opt::Option option;
  llvm::ArrayRef<std::string> words;

  template <class... Ids>
  [[nodiscard]] bool is(Ids... ids) const {
    return (option.matches(ids) || ...);
  }
};

std::vector<const char*> c_strings(const Flags& flags) {
  std::vector<const char*> words;
  words.reserve(flags.size());
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  return words;
}

// Whether `argument` is a flag of cl that names an input or output, or says what to do with them.
bool is_msvc_file_flag(const Argument& argument) {
  const llvm::StringRef name = llvm::StringRef(argument.words.front()).drop_front();
  return name.starts_with("clang:-M") ||
         argument.is(OPT__SLASH_Fo, OPT__SLASH_Fe, OPT__SLASH_Fi, OPT__SLASH_Fa, OPT__SLASH_FA,
                     OPT__SLASH_Fp, OPT__SLASH_o, OPT__SLASH_Yc, OPT__SLASH_Yu, OPT__SLASH_P,
                     OPT__SLASH_EP, OPT__SLASH_Tc, OPT__SLASH_Tp, OPT__SLASH_TC, OPT__SLASH_TP,
                     OPT__SLASH_link, OPT__SLASH_showIncludes, OPT__SLASH_showIncludes_user);
}

// Leaves out what names inputs and outputs, or says what to do with them.
std::vector<Argument> settings_in(const Flags& flags) {
  const std::vector<const char*> words = c_strings(flags);
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  const llvm::opt::InputArgList parsed = getDriverOptTable().ParseArgs(
      words, missing_index, missing_count,
      llvm::opt::Visibility(has_msvc_syntax(flags) ? CLOption : ClangOption));

  std::vector<Argument> settings;
  std::size_t end = missing_count != 0 ? missing_index : flags.size();
  for (const llvm::opt::Arg* found : llvm::reverse(parsed.getArgs())) {
    const std::size_t begin = found->getIndex();
    const Argument argument{found->getOption(), llvm::ArrayRef(flags).slice(begin, end - begin)};
    end = begin;
    // Newer CMakes give these to GCC for every C++20 file, in case it uses modules.
    const llvm::StringRef name = argument.words.front();
    if (name.starts_with("-fdeps-") || name.starts_with("-fmodule-mapper") ||
        name == "-fmodules-ts" || is_msvc_file_flag(argument))
      continue;
    if (!argument.is(OPT_INPUT, OPT__DASH_DASH, OPT_o, OPT_x, OPT_v, OPT_H, OPT_Action_Group,
                     OPT_M_Group, OPT_d_Group, OPT_g_Group, OPT_pedantic_Group, OPT_save_temps_EQ,
                     OPT_flto_EQ)) {
      settings.push_back(argument);
    }
  }
  std::reverse(settings.begin(), settings.end());
  return settings;
}

// Null after an error.
std::shared_ptr<clang::CompilerInvocation> run_driver(const ParseRequest& request,
                                                      llvm::ArrayRef<Argument> arguments,
                                                      clang::DiagnosticConsumer* printer) {
  Flags command{"clang++", "-resource-dir", get_resource_directory()};
  const bool is_msvc_syntax = has_msvc_syntax(request.flags);
  if (is_msvc_syntax) command.emplace_back(msvc_mode_flag);
  command.push_back(spell_flag("-std=gnu++17", is_msvc_syntax));
  // Clang makes errors of these, and GCC at most warnings.
  command.insert(command.end(), {"-Wno-narrowing", "-Wno-register", "-Wno-non-pod-varargs",
                                 "-Wno-reserved-user-defined-literal",
                                 "-Wno-missing-template-arg-list-after-template-kw"});
  for (const Argument& argument : arguments) llvm::append_range(command, argument.words);
  // Warnings are the target compiler's business.
  command.insert(command.end(), {"-fsyntax-only", "-w", "-Qunused-arguments", "-ferror-limit=0",
                                 "-D__FERMATA_TOOL__"});
  // For the MSVC ABI, Clang would not parse a template's body until it is instantiated.
  command.insert(command.end(),
                 {"-fno-delayed-template-parsing",
                  spell_flag("-idirafter" + request.runtime_include_directory, is_msvc_syntax),
                  spell_flag("-xc++", is_msvc_syntax), "--", request.input});

  clang::CompilerInvocation driver_settings;
  driver_settings.getDiagnosticOpts().IgnoreWarnings = true;
  clang::CreateInvocationOptions options;
  options.Diags = new_diagnostics(driver_settings, printer);
  std::shared_ptr<clang::CompilerInvocation> invocation =
      clang::createInvocation(c_strings(command), options);
  if (invocation == nullptr || options.Diags->hasErrorOccurred()) return nullptr;

  // A precompiled header was made without the attributes; its text is forced in as well.
  invocation->getPreprocessorOpts().ImplicitPCHInclude.clear();
  invocation->getDependencyOutputOpts() = {};
  return invocation;
}

// Some values, such as the name of a processor, are checked only when the target is set up.
bool clang_accepts(const ParseRequest& request, llvm::ArrayRef<Argument> arguments) {
  clang::IgnoringDiagConsumer silence;
  const auto invocation = run_driver(request, arguments, &silence);
  return invocation != nullptr && new_compiler(invocation, &silence)->createTarget();
}

// Clang may know an option and not its value: -fsanitize=bounds-strict, or a newer -march.
std::vector<Argument> without_refused(const ParseRequest& request,
                                      llvm::ArrayRef<Argument> arguments) {
  const auto is_tuning = [](const Argument& argument) {
    const llvm::StringRef name = argument.words.front();
    return name.starts_with("-f") || name.starts_with("-m") || name.starts_with("-O");
  };
  std::vector<Argument> kept;
  llvm::copy_if(arguments, std::back_inserter(kept), std::not_fn(is_tuning));
  for (const Argument& argument : llvm::make_filter_range(arguments, is_tuning)) {
    kept.push_back(argument);
    if (!clang_accepts(request, kept)) kept.pop_back();
  }
  return kept;
}

}  // namespace

Flags platform_flags(const Flags& flags) {
  Flags kept;
  for (const Argument& argument : settings_in(flags)) {
    if (!argument.is(OPT_I, OPT_isystem, OPT_iquote, OPT_idirafter, OPT_include, OPT_imacros,
                     OPT_include_pch, OPT_D, OPT_U, OPT_W_Group, OPT_Wp_COMMA, OPT_Xpreprocessor,
                     OPT_Xclang)) {
      llvm::append_range(kept, argument.words);
    }
  }
  return kept;
}

Flags select_preprocessor_flags(const Flags& flags) {
  Flags selected;
  for (const Argument& argument : settings_in(flags)) {
    const bool writes_depfile = llvm::StringRef(argument.words.front()).starts_with("-Wp,-M");
    if (!writes_depfile && !argument.is(OPT_P, OPT_C, OPT_CC)) {
      llvm::append_range(selected, argument.words);
    }
  }
  return selected;
}

std::shared_ptr<clang::CompilerInvocation> make_invocation(const ParseRequest& request,
                                                           clang::DiagnosticConsumer* printer) {
  std::vector<Argument> arguments = settings_in(request.flags);
  llvm::erase_if(arguments, [](const Argument& argument) {
    return argument.is(OPT_UNKNOWN) || argument.option.hasFlag(Unsupported);
  });
  if (!clang_accepts(request, arguments)) arguments = without_refused(request, arguments);
  return run_driver(request, arguments, printer);
}

}  // namespace fermata
