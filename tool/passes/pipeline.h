// Takes the IR of a body from its generation to the form that the code generator prints.
#pragma once

#include "frontend/tokens.h"
#include "ir/coroutine_body.h"

namespace fermata {

// The IR of each function after one pass.
struct IrDump {
  std::string pass_name;  // empty for no dump
  std::string text;
};

std::vector<llvm::StringRef> get_pass_names();

// Verifies the IR after each pass, and aborts if it is invalid.
void run_passes(CoroutineBody& coroutine, const Tokens& tokens, const std::string& function_name,
                IrDump& dump);

}  // namespace fermata
