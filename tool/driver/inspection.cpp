#include "driver/inspection.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "driver/request.h"
#include "driver/translation.h"
#include "inspect/formats.h"

namespace fermata {
namespace {

// With or without its scopes.
bool is_named(llvm::StringRef name, llvm::StringRef requested) {
  requested.consume_front("::");
  return name.consume_back(requested) && (name.empty() || name.ends_with("::"));
}

bool is_the_runtimes(llvm::StringRef name) {
  name.consume_front("lambda in ");
  return name.starts_with("fermata::");
}

llvm::Error diagnose_unknown_function(const Report& report, llvm::StringRef requested) {
  constexpr std::size_t most_offered = 5;
  const auto distance = [&](llvm::StringRef name) {
    return name.substr(name.rfind(':') + 1)
        .edit_distance(requested.substr(requested.rfind(':') + 1));
  };
  std::set<std::pair<unsigned, std::string>> nearest;
  for (const FunctionReport& function : report)
    nearest.emplace(distance(function.name), function.name);
  std::vector<std::string> offered;
  for (const auto& [ignored, name] : nearest) {
    if (offered.size() < most_offered) offered.push_back("'" + name + "'");
  }
  return make_error(diag::err_unknown_function, requested, !offered.empty(),
                    llvm::join(offered, ", "));
}

llvm::Expected<Report> select(const Report& report, const std::string& requested) {
  Report selected;
  llvm::copy_if(report, std::back_inserter(selected), [&](const FunctionReport& function) {
    return requested.empty() ? !is_the_runtimes(function.name) : is_named(function.name, requested);
  });
  if (!selected.empty() || requested.empty()) return selected;
  llvm::copy_if(report, std::back_inserter(selected), [&](const FunctionReport& function) {
    llvm::StringRef name = function.name;
    return name.consume_front("lambda in ") && is_named(name, requested);
  });
  if (selected.empty()) return diagnose_unknown_function(report, requested);
  return selected;
}

llvm::Expected<std::string> print(const Report& report, const Options& options) {
  if (options.format == "text")
    return as_text(report, options.output == "-" && llvm::outs().has_colors());
  if (options.format == "code") return as_code(report);
  if (options.format == "json") return llvm::formatv("{0:2}\n", as_json(report)).str();
  if (options.format == "html") return as_page(report, options.input);
  return llvm::join(llvm::map_range(report, as_dot), "");
}

}  // namespace

bool inspect(const Options& options) {
  const std::string output = make_absolute_output(options.output);
  llvm::Expected<ParseRequest> request = make_request(options);
  if (!request) return print_error(request.takeError());
  Translation translation(*request, true, true);
  if (!translation.run() || !translation.may_write(output)) return false;
  llvm::Expected<Report> report = select(translation.report(), options.function);
  if (!report) return print_error(report.takeError());
  llvm::Expected<std::string> text = print(*report, options);
  return text ? write_output(output, *text) : print_error(text.takeError());
}

}  // namespace fermata
