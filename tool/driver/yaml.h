// Converts a value that has llvm::yaml::MappingTraits from and to text.
#pragma once

#include <llvm/Support/YAMLTraits.h>

#include <string>

namespace fermata {

// Returns an error message, which is empty on success.
template <class Value>
std::string parse_yaml(llvm::StringRef text, Value& value) {
  if (text.trim().empty()) return "it is empty";
  std::string error_message;
  const auto store_message = [](const llvm::SMDiagnostic& diagnostic, void* message) {
    *static_cast<std::string*>(message) = diagnostic.getMessage();
  };
  llvm::yaml::Input input(text, nullptr, store_message, &error_message);
  input >> value;
  return error_message;
}

template <class Value>
std::string format_yaml(Value& value) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::yaml::Output output(stream);
  output << value;
  return text;
}

}  // namespace fermata
