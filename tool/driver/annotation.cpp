#include "driver/annotation.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Threading.h>

#include "annotate/diff.h"
#include "annotate/project_files.h"
#include "annotate/project_graph.h"
#include "annotate/summarize.h"
#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "driver/process_pool.h"
#include "driver/project_sources.h"
#include "driver/request.h"

namespace fermata {
namespace {

// On a terminal each update replaces the one before, and elsewhere it is a line of its own.
class ProgressLine {
 public:
  explicit ProgressLine(std::size_t total_count) : total_count_(total_count) {}

  void advance(llvm::StringRef path) {
    clear();
    llvm::errs() << '[' << ++done_count_ << '/' << total_count_ << "] " << path
                 << (is_terminal_ ? "" : "\n");
  }
  void clear() const { llvm::errs() << (is_terminal_ ? "\r\x1b[K" : ""); }

 private:
  std::size_t total_count_;
  std::size_t done_count_ = 0;
  bool is_terminal_ = llvm::errs().is_displayed();
};

llvm::StringRef get_relative_path(llvm::StringRef path, llvm::StringRef directory) {
  path.consume_front(directory);
  return path.ltrim('/');
}

std::string format_count(std::size_t count, const char* noun) {
  return llvm::formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

// Runs in a worker process.
std::optional<std::string> summarize_source(const Options& options, const ProjectSources& sources,
                                            std::size_t index) {
  const auto& [path, command] = sources.cxx_sources[index];
  llvm::Expected<ParseRequest> request = make_request(options, path, command);
  if (!request) return print_error(request.takeError()), std::nullopt;
  std::string bytes;
  const bool has_compiled = parse(*request, Diagnostics::printed, [&](const ParsedUnit& unit) {
    if (!unit.reporter.failed_to_compile())
      bytes = serialize_summary(summarize_unit(unit, sources.root_directory));
  });
  return has_compiled ? std::optional(std::move(bytes)) : std::nullopt;
}

// Prints any error.
bool build_graph(const Options& options, const ProjectSources& sources, ProjectGraph& graph) {
  const std::size_t source_count = sources.cxx_sources.size();
  ProgressLine progress(source_count);
  bool has_succeeded = true;
  // They are added in the order of the database, so that each run gives the same call chains.
  std::map<std::size_t, std::string> pending_summaries;
  std::size_t added_count = 0;
  llvm::Error error = run_in_processes(
      source_count, llvm::hardware_concurrency(options.job_count).compute_thread_count(),
      [&](std::size_t index) { return summarize_source(options, sources, index); },
      [&](std::size_t index, TaskResult result) {
        const std::string& path = sources.cxx_sources[index].path;
        if (!result.output) {
          progress.clear();
          llvm::errs() << result.log;
          has_succeeded = print_error(make_error(diag::err_cannot_analyze, path));
        }
        progress.advance(llvm::sys::path::filename(path));
        if (!has_succeeded) return;
        pending_summaries.emplace(index, std::move(*result.output));
        for (; pending_summaries.count(added_count) != 0; ++added_count)
          graph.add_summary(deserialize_summary(pending_summaries.extract(added_count).mapped()));
      });
  progress.clear();
  if (error) return print_error(std::move(error));
  for (const std::string& path : sources.c_paths) {
    llvm::Expected<std::string> text = read_file(path);
    if (!text) return print_error(text.takeError());
    graph.add_c_source(path, *text);
  }
  return has_succeeded;
}

llvm::Expected<std::vector<FileReplacement>> make_replacements(const AnnotationPlan& plan) {
  std::vector<FileReplacement> replacements;
  for (const auto& [path, insertions] : plan.insertions_by_path) {
    FileReplacement& file = replacements.emplace_back();
    file.path = path;
    if (llvm::Error error = read_file(path).moveInto(file.old_text)) return error;
    const std::uint64_t hash = hash_file_text(file.old_text);
    std::size_t copied_size = 0;
    for (const Summary::Insertion& insertion : insertions) {
      if (insertion.file_hash != hash) return make_error(diag::err_file_changed, path);
      file.new_text.append(file.old_text, copied_size, insertion.offset - copied_size);
      file.new_text += "[[suspend]] ";
      copied_size = insertion.offset;
    }
    file.new_text.append(file.old_text, copied_size);
  }
  return replacements;
}

// Neither patch nor git accepts a path that leads out of the directory that it runs in.
llvm::Error print_diff(llvm::ArrayRef<FileReplacement> replacements) {
  std::vector<std::string> paths;
  for (const FileReplacement& file : replacements) paths.push_back(file.path);
  const std::string working_directory = resolve_path(".");
  const std::string directory = find_common_directory(working_directory, paths);
  if (directory != working_directory)
    print_diagnostic(Diagnostic(diag::note_diff_directory, directory));
  std::string diff;
  for (const FileReplacement& file : replacements)
    diff +=
        format_unified_diff(get_relative_path(file.path, directory), file.old_text, file.new_text);
  return write_file("-", diff);
}

// Returns the number of errors.
std::size_t print_blockers(std::vector<AnnotationPlan::Blocker> blockers) {
  llvm::sort(blockers, [](const auto& left, const auto& right) {
    return llvm::StringRef(left.front().location).compare_numeric(right.front().location) < 0;
  });
  for (const AnnotationPlan::Blocker& blocker : blockers) {
    for (const auto& [location, diagnostic] : blocker) print_diagnostic(diagnostic, location);
  }
  return llvm::count_if(
      blockers, [](const auto& blocker) { return !blocker.front().diagnostic.is_warning(); });
}

}  // namespace

bool annotate(const Options& options) {
  llvm::Expected<ProjectSources> sources = find_project_sources(options);
  if (!sources) return print_error(sources.takeError());
  ProjectGraph graph;
  if (!build_graph(options, *sources, graph)) return false;
  AnnotationPlan plan = graph.plan_annotations();
  llvm::Expected<std::vector<FileReplacement>> replacements = make_replacements(plan);
  if (!replacements) return print_error(replacements.takeError());
  if (llvm::Error error =
          options.applies_fixes ? replace_files(*replacements) : print_diff(*replacements))
    return print_error(std::move(error));

  const std::size_t error_count = print_blockers(std::move(plan.blockers));
  std::size_t function_count = 0;
  for (const auto& insertions : llvm::make_second_range(plan.insertions_by_path))
    function_count += insertions.size();
  llvm::errs() << "fermata: " << (options.applies_fixes ? "added" : "--fix would add")
               << " [[suspend]] to " << format_count(function_count, "function") << " in "
               << format_count(replacements->size(), "file") << "; "
               << format_count(error_count, "blocker") << '\n';
  return error_count == 0;
}

}  // namespace fermata
