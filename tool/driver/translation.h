// One input, read, lowered and emitted: what every command is made of.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "check/substitutions.h"
#include "check/template_decisions.h"
#include "driver/calls_file.h"
#include "emit/translation_unit.h"
#include "ir/report.h"
#include "passes/pipeline.h"
#include "verify/facts.h"

namespace fermata {

using Paths = llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>;

// Adds the absolute paths of `input` and of the headers that `unit` has read.
void add_input_paths(const std::string& input, const ParsedUnit& unit, Paths& paths);

class Translation {
 public:
  Translation(ParseRequest request, bool embeds_forced_headers, bool wants_report)
      : request_(std::move(request)),
        embeds_forced_headers_(embeds_forced_headers),
        wants_report_(wants_report) {}

  // With a `dumped_pass`, the text is the IR after that pass.
  void set_checks(bool verifies, const std::string& dumped_pass) {
    verifies_ = verifies;
    dump_.pass_name = dumped_pass;
  }

  // False if the input was rejected.
  bool run();

  [[nodiscard]] const std::string& text() const {
    return dump_.pass_name.empty() ? output_.text : dump_.text;
  }
  [[nodiscard]] const Paths& inputs() const { return inputs_; }
  [[nodiscard]] llvm::ArrayRef<std::string> inlined_forced_headers() const {
    return output_.inlined_forced_headers;
  }
  [[nodiscard]] const Report& report() const { return report_; }
  // Without the paths of the directory and the output.
  [[nodiscard]] const CallsFile& calls() const { return calls_; }
  // Prints an error if the file is one of the inputs.
  [[nodiscard]] bool may_write(const std::string& path) const;

 private:
  enum class Outcome : std::uint8_t { not_equivalent, needs_substitutions, finished };

  bool run_once(Diagnostics diagnostics);
  [[nodiscard]] bool knows_compiler() const { return !request_.compiler_macros.empty(); }
  bool pass_through(const ParsedUnit& target_view);
  bool lower_file(const ParsedUnit& target_view, Diagnostics diagnostics);
  void lower(const ParsedUnit& unit, const ParsedUnit& target_view);
  void check_inferred_library_templates(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                                        llvm::ArrayRef<llvm::StringRef> headers) const;
  void report_mismatches(const ParsedUnit& unit);
  [[nodiscard]] ParseRequest request_for_output() const;
  bool check_stacks();
  [[nodiscard]] bool verify_output() const;

  ParseRequest request_;
  bool embeds_forced_headers_;
  bool wants_report_;
  Output output_;
  Paths inputs_;
  Report report_;
  CallsFile calls_;
  bool uses_stacks_ = false;
  Substitutions substitutions_;
  TemplateDecisions original_decisions_;
  bool may_substitute_ = true;
  bool verifies_ = false;
  Facts source_facts_;
  IrDump dump_;
  Outcome outcome_ = Outcome::finished;
};

}  // namespace fermata
