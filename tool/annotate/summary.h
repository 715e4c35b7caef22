// What `fermata annotate` needs to know of one translation unit. It refers to no syntax tree, so a
// worker process can send it to the one that combines all files.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string>
#include <vector>

namespace fermata {

struct Summary {
  using FunctionIndex = std::uint32_t;

  struct Location {
    std::string text;  // PATH:LINE:COLUMN
    bool is_in_system_header = false;
  };

  // Where [[suspend]] would be inserted.
  struct Insertion {
    std::string path;  // empty if the function needs no attribute of its own
    std::uint64_t file_hash = 0;
    std::uint32_t offset = 0;
    std::string error;  // why the user must insert it; empty if the tool can
  };

  struct Function {
    // The same for one written declaration in all translation units. Empty for a lambda or an
    // instantiation that is inferred, since each translation unit does that by itself.
    std::string key;
    std::string name;
    Location location;
    bool is_suspend = false;  // as the source stands
    Insertion insertion;
  };

  struct Symbol {
    FunctionIndex function = 0;
    std::string name;  // as the linker sees it
    bool is_defined = false;
  };

  // If `cause` is a suspend function, `dependent` must be one too.
  struct Dependency {
    enum class Kind : std::uint8_t {
      call,
      instantiation,  // one is a template, and the other an instantiation of it
    };
    Kind kind = Kind::call;
    FunctionIndex dependent = 0;
    FunctionIndex cause = 0;
    Location location;
  };

  struct Override {
    FunctionIndex overrider = 0;
    FunctionIndex overridden = 0;
  };

  // A diagnostic that the translation unit gets if `function` is a suspend function.
  struct Blocker {
    enum class Kind : std::uint8_t {
      call,          // about a call of it
      call_warning,  // the same, but the program builds
      address,       // it is used as a value that plain code can call
    };
    Kind kind = Kind::call;
    FunctionIndex function = 0;
    Location location;
    std::string message;
    std::string caller_name;  // empty if no function makes the call
    Location call_location;
  };

  std::vector<Function> functions;
  std::vector<Symbol> symbols;
  std::vector<Dependency> dependencies;
  std::vector<Override> overrides;
  std::vector<Blocker> blockers;
};

std::string serialize_summary(const Summary& summary);
// `bytes` must come from serialize_summary.
Summary deserialize_summary(llvm::StringRef bytes);

}  // namespace fermata
