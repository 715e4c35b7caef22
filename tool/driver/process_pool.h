// Runs tasks in parallel, each in a child process. A task may then change the working directory,
// leave its syntax tree unfreed, or crash.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <optional>
#include <string>

namespace fermata {

struct TaskResult {
  std::optional<std::string> output;  // nothing if the task failed
  std::string log;                    // its standard error
};

// Calls `run_task` for each index below `task_count`, in at most `job_count` processes at a time.
// Calls `on_result` in this process, in the order in which they end.
llvm::Error run_in_processes(
    std::size_t task_count, unsigned job_count,
    llvm::function_ref<std::optional<std::string>(std::size_t index)> run_task,
    llvm::function_ref<void(std::size_t index, TaskResult result)> on_result);

}  // namespace fermata
