#include "driver/process_pool.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <map>
#include <memory>

namespace fermata {
namespace {

struct FileCloser {
  void operator()(std::FILE* file) const { std::ignore = std::fclose(file); }
};
using TemporaryFile = std::unique_ptr<std::FILE, FileCloser>;

struct Worker {
  std::size_t task_index;
  TemporaryFile output{std::tmpfile()};
  TemporaryFile log{std::tmpfile()};
};

llvm::Error make_system_error(const char* operation) {
  return llvm::createStringError(llvm::Twine("cannot ") + operation + ": " + llvm::sys::StrError());
}

[[noreturn]] void finish_worker(const Worker& worker, const std::optional<std::string>& output) {
  if (!output) _exit(EXIT_FAILURE);
  if (std::fwrite(output->data(), 1, output->size(), worker.output.get()) == output->size() &&
      std::fflush(worker.output.get()) == 0)
    _exit(EXIT_SUCCESS);
  std::perror("fermata: cannot write a temporary file");
  _exit(EXIT_FAILURE);
}

llvm::Error read_from_start(const TemporaryFile& file, std::string& text) {
  const int descriptor = fileno(file.get());
  if (lseek(descriptor, 0, SEEK_SET) != 0) return make_system_error("rewind a temporary file");
  llvm::SmallString<0> buffer;
  llvm::Error error = llvm::sys::fs::readNativeFileToEOF(descriptor, buffer);
  text = buffer.str();
  return error;
}

}  // namespace

llvm::Error run_in_processes(
    std::size_t task_count, unsigned job_count,
    llvm::function_ref<std::optional<std::string>(std::size_t index)> run_task,
    llvm::function_ref<void(std::size_t index, TaskResult result)> on_result) {
  // If the parent process ignores this signal, so does this one, and exit statuses are lost.
  std::ignore = std::signal(SIGCHLD, SIG_DFL);
  std::map<pid_t, Worker> workers;
  for (std::size_t next_index = 0; next_index < task_count || !workers.empty();) {
    if (next_index < task_count && workers.size() < job_count) {
      Worker worker{next_index++};
      if (!worker.output || !worker.log) return make_system_error("create a temporary file");
      const pid_t process = fork();
      if (process < 0) return make_system_error("start a process");
      if (process == 0) {
        dup2(fileno(worker.log.get()), STDERR_FILENO);
        finish_worker(worker, run_task(worker.task_index));
      }
      workers.emplace(process, std::move(worker));
      continue;
    }
    int status = 0;
    const pid_t process = llvm::sys::RetryAfterSignal(-1, waitpid, -1, &status, 0);
    if (process < 0) return make_system_error("wait for a process");
    const auto ended = workers.extract(process);
    if (ended.empty()) continue;  // a child from before the exec of this program
    TaskResult result;
    if (llvm::Error error = read_from_start(ended.mapped().log, result.log)) return error;
    if (WIFSIGNALED(status))
      result.log += std::string("fermata: ") + strsignal(WTERMSIG(status)) + '\n';
    if (status == 0) {
      if (llvm::Error error = read_from_start(ended.mapped().output, result.output.emplace()))
        return error;
    }
    on_result(ended.mapped().task_index, std::move(result));
  }
  return llvm::Error::success();
}

}  // namespace fermata
