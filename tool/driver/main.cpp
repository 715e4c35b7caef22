#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/thread.h>
#include <sys/resource.h>

#include "cmake/steps.h"
#include "driver/annotation.h"
#include "driver/errors.h"
#include "driver/inspection.h"
#include "driver/options.h"
#include "driver/plain_file.h"
#include "driver/stacks.h"
#include "driver/transpile.h"

namespace {

enum ExitStatus : std::uint8_t { success = 0, input_rejected = 1, bad_usage = 2 };

// Clang and the tool both recurse over the syntax tree. Untouched pages cost no memory, but they
// count against `ulimit -v` and `ulimit -d`, most of which is left to the libraries and the heap.
unsigned choose_stack_size() {
  constexpr rlim_t max_stack_size = rlim_t{1} << 30;
  constexpr rlim_t limit_divisor = 8;
  rlim_t size = max_stack_size;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) size = std::min(size, limit.rlim_cur / limit_divisor);
  }
  return static_cast<unsigned>(size);
}

bool run_action(const fermata::Options& options) {
  using Action = fermata::Options::Action;
  switch (options.action) {
    case Action::transpile:
      return fermata::transpile(options);
    case Action::inspect:
      return fermata::inspect(options);
    case Action::stacks:
      return fermata::check_stacks(options, llvm::outs());
    case Action::annotate:
      return fermata::annotate(options);
    case Action::check_plain:
      return fermata::check_plain(options).may_skip_tool;
    case Action::cmake_step:
      return fermata::cmake::run_step(options);
    case Action::help:
      llvm::outs() << fermata::usage;
      return true;
    case Action::version:
      llvm::outs() << "fermata " FERMATA_VERSION "\n";
      return true;
  }
  llvm_unreachable("unknown action");
}

}  // namespace

int main(int argc, char** argv) {
  const llvm::InitLLVM crash_reports(argc, argv);
  llvm::setBugReportMsg("fermata crashed. Please report this with the input file.\n");

  llvm::Expected<fermata::Options> options = fermata::parse_options(argc, argv);
  if (!options) {
    fermata::print_error(options.takeError());
    llvm::errs() << llvm::StringRef(fermata::usage).split('\n').first << '\n';
    return bad_usage;
  }
  bool succeeded = false;
  llvm::thread(std::optional(choose_stack_size()), [&] {
    succeeded = run_action(*options);
  }).join();
  return succeeded ? success : input_rejected;
}
