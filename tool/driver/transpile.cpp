#include "driver/transpile.h"

#include "driver/errors.h"
#include "driver/files.h"
#include "driver/request.h"
#include "driver/translation.h"
#include "emit/source_file.h"

namespace fermata {
namespace {

std::string escaped_for_make(llvm::StringRef path) {
  std::string escaped;
  std::size_t backslashes = 0;
  for (const char c : path) {
    if (c == ' ') escaped.append(backslashes, '\\');
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    backslashes = c == '\\' ? backslashes + 1 : 0;
    escaped += c;
  }
  return escaped;
}

std::string calls_text(CallsFile calls, const ParseRequest& request, const std::string& output) {
  calls.has_graph = calls.has_graph || calls.identifiers.empty();
  calls.directory = absolute(".");
  calls.output = output;
  calls.request = request;
  return as_text(std::move(calls));
}

}  // namespace

std::string format_make_rule(const std::string& target, const Paths& prerequisites) {
  std::string rule = escaped_for_make(target) + ":";
  for (const std::string& path : prerequisites) rule += " \\\n  " + escaped_for_make(path);
  return rule + "\n";
}

bool transpile(const Options& options, FinishOutput finish_output) {
  const std::string output = make_absolute_output(options.output);
  const std::string depfile = make_absolute_output(options.depfile);
  const std::string calls = make_absolute_output(options.calls);

  if (llvm::Expected<ParseRequest> request = make_request(options)) {
    Translation translation(*request, options.embeds_forced_headers, false);
    translation.set_checks(options.verifies, options.dumped_pass);
    const bool succeeded = translation.run();
    if (!translation.may_write(output) || !translation.may_write(depfile) ||
        !translation.may_write(calls))
      return false;
    std::string text = translation.text();
    if (succeeded && (!finish_output || finish_output(*request, translation, text)) &&
        (depfile.empty() ||
         write_output(depfile, format_make_rule(options.output, translation.inputs()))) &&
        (calls.empty() || write_output(calls, calls_text(translation.calls(), *request, output))) &&
        write_output(output, text)) {
      return true;
    }
  } else {
    print_error(request.takeError());
  }
  remove_if_generated(output, output_signature);
  remove_if_generated(calls, calls_file_signature);
  return false;
}

}  // namespace fermata
