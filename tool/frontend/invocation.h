// From the flags of any compiler to the settings that Clang reads a file with.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace clang {
class CompilerInvocation;
class DiagnosticConsumer;
}  // namespace clang

namespace fermata {

using Flags = std::vector<std::string>;

struct ParseRequest {
  std::string input;
  Flags flags;  // of any compiler; those that Clang lacks are dropped
  std::string runtime_include_directory;
  // What the target compiler, the one that builds the output, predefines: each as NAME=BODY. Empty
  // if that compiler is not known.
  std::vector<std::string> compiler_macros;
  std::string replacement;                               // of the input's text, if not empty
  std::map<std::string, std::string> substituted_files;  // the text to read for each path
  Flags compiler;        // the target compiler, with any arguments of its own
  Flags compiler_flags;  // `flags` without what was added for Clang
};

// The flags that may change a compiler's target, system headers or predefined macros.
Flags platform_flags(const Flags& flags);

// The flags that may change the output of a compiler's preprocessor, but not its format.
Flags select_preprocessor_flags(const Flags& flags);

// Null after an error, which goes to `printer`, or to the standard error if that is null.
std::shared_ptr<clang::CompilerInvocation> make_invocation(const ParseRequest& request,
                                                           clang::DiagnosticConsumer* printer);

}  // namespace fermata
