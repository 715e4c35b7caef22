#include "passes/pipeline.h"

#include "ir/dump.h"
#include "ir/verifier.h"
#include "passes/allocate_slots.h"
#include "passes/hoist_declarations.h"
#include "passes/insert_dispatch.h"

namespace fermata {
namespace {

struct Pass {
  const char* name;
  void (*run)(CoroutineBody& coroutine, const Tokens& tokens);
  Stage stage;
};

constexpr Pass passes[] = {
    {"irgen", [](CoroutineBody& /*coroutine*/, const Tokens& /*tokens*/) {}, Stage::generated},
    {"allocate-slots",
     [](CoroutineBody& coroutine, const Tokens& /*tokens*/) { allocate_slots(coroutine); },
     Stage::laid_out},
    {"hoist-declarations", hoist_declarations, Stage::laid_out},
    {"insert-dispatch",
     [](CoroutineBody& coroutine, const Tokens& /*tokens*/) { insert_dispatches(coroutine); },
     Stage::dispatched},
};

}  // namespace

std::vector<llvm::StringRef> get_pass_names() {
  std::vector<llvm::StringRef> names;
  for (const Pass& pass : passes) names.emplace_back(pass.name);
  return names;
}

void run_passes(CoroutineBody& coroutine, const Tokens& tokens, const std::string& function_name,
                IrDump& dump) {
  for (const Pass& pass : passes) {
    pass.run(coroutine, tokens);
    if (const std::string violation = verify_body(coroutine, pass.stage); !violation.empty())
      llvm::report_fatal_error(llvm::Twine("invalid IR after the pass ") + pass.name + ": " +
                               violation);
    if (dump.pass_name != pass.name) continue;
    dump.text += function_name + "\n" +
                 dump_body(coroutine, [&](TokenRange range) { return tokens.text(range); });
  }
}

}  // namespace fermata
