// The body of a lowered function, in the cheapest of three forms: as it was, if it has no
// suspension point; with no frame, if all of them are tail calls; or else as a state machine.
#pragma once

#include "ir/report.h"
#include "lower/context.h"
#include "lower/signature.h"
#include "passes/pipeline.h"

namespace fermata {

struct LoweredBody {
  TokenRope code;
  TokenRope
      result_type;  // in the names of the kept declaration; empty if only the body can name it
  TokenRope recursive_result_type;  // a deduced one that the body needs, in the lowered names
  FunctionReport::Form form = FunctionReport::Form::plain;
};

LoweredBody lower_body(Context& context, Signature& signature, bool is_outermost, IrDump& dump);

// Adds the braces, and silences the warnings that lowering would cause between them.
TokenRope braced_body(const TokenRope& inside, bool may_mislead_compilers = false,
                      bool gcc_allows_pragmas = true);

}  // namespace fermata
