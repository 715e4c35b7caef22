#include "annotate/project_graph.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/Support/FormatVariadic.h>

#include <optional>
#include <set>

#include "diagnostics/table.h"

namespace fermata {
namespace {

using Dependency = Summary::Dependency;

// For the messages that a worker process has formatted.
constexpr DiagnosticKind formatted_error{DiagnosticKind::Severity::error, "%0"};
constexpr DiagnosticKind formatted_warning{DiagnosticKind::Severity::warning, "%0"};

}  // namespace

void ProjectGraph::add_summary(Summary summary) {
  std::vector<FunctionIndex> indices;
  indices.reserve(summary.functions.size());
  for (Summary::Function& function : summary.functions)
    indices.push_back(add_function(std::move(function)));
  for (const Summary::Symbol& symbol : summary.symbols)
    functions_by_symbol_[symbol.name][indices[symbol.function]] |= symbol.is_defined;
  for (Dependency& dependency : summary.dependencies) {
    project_.dependencies.push_back({dependency.kind, indices[dependency.dependent],
                                     indices[dependency.cause], std::move(dependency.location)});
  }
  for (const auto& [overrider, overridden] : summary.overrides)
    project_.overrides.push_back({indices[overrider], indices[overridden]});
  for (Summary::Blocker& blocker : summary.blockers) {
    blocker.function = indices[blocker.function];
    project_.blockers.push_back(std::move(blocker));
  }
}

ProjectGraph::FunctionIndex ProjectGraph::add_function(Summary::Function function) {
  auto index = static_cast<FunctionIndex>(project_.functions.size());
  if (!function.key.empty()) index = indices_by_key_.try_emplace(function.key, index).first->second;
  if (index == project_.functions.size()) {
    project_.functions.push_back(std::move(function));
    return index;
  }
  Summary::Function& known = project_.functions[index];
  known.is_suspend |= function.is_suspend;
  known.location.is_in_system_header &= function.location.is_in_system_header;
  // An export macro may be empty in some files, and the attribute must precede it in the others.
  if (!function.insertion.path.empty() &&
      (known.insertion.path.empty() || function.insertion.offset < known.insertion.offset))
    known.insertion = std::move(function.insertion);
  return index;
}

void ProjectGraph::add_c_source(const std::string& path, const std::string& text) {
  clang::LangOptions language;
  language.LineComment = true;
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  for (bool is_at_end = false; !is_at_end;) {
    clang::Token token;
    is_at_end = lexer.LexFromRawLexer(token);
    if (token.isNot(clang::tok::raw_identifier)) continue;
    const llvm::StringRef name = token.getRawIdentifier();
    const auto symbol = functions_by_symbol_.find(name);
    if (symbol == functions_by_symbol_.end()) continue;
    const llvm::StringRef prefix = llvm::StringRef(text).take_front(name.data() - text.data());
    for (const FunctionIndex function : llvm::make_first_range(symbol->second)) {
      if (c_use_locations_.count(function) != 0) continue;
      const std::size_t line_start = prefix.rfind('\n') + 1;  // npos + 1 is 0
      c_use_locations_[function] = llvm::formatv("{0}:{1}:{2}", path, prefix.count('\n') + 1,
                                                 prefix.size() - line_start + 1);
    }
  }
}

// A group is a set of declarations that must all suspend or all be plain: those of one symbol, and
// a virtual function with its overriders.
class ProjectGraph::Planner {
 public:
  explicit Planner(const ProjectGraph& graph)
      : graph_(graph),
        functions_(graph.project_.functions),
        group_indices_(static_cast<unsigned>(functions_.size())) {}

  AnnotationPlan plan() && {
    join_symbols();
    join_overrides();
    group_indices_.compress();
    groups_.resize(group_indices_.getNumClasses());
    find_restrictions();
    propagate();
    add_insertions();
    add_blockers();
    return std::move(plan_);
  }

 private:
  struct Group {
    std::optional<FunctionIndex> suspend_member;  // one that already is a suspend function
    const Dependency* reason = nullptr;           // why the others must become one
    bool must_stay_plain = false;
    std::vector<const Dependency*> dependents;

    [[nodiscard]] bool must_suspend() const { return suspend_member || reason != nullptr; }
    [[nodiscard]] bool will_suspend() const {
      return suspend_member || (reason != nullptr && !must_stay_plain);
    }
  };

  // Why a function cannot be a suspend function.
  struct Restriction {
    FunctionIndex function;
    AnnotationPlan::Message error;
  };

  Group& get_group(FunctionIndex function) { return groups_[group_indices_[function]]; }

  [[nodiscard]] bool is_plain_system_function(FunctionIndex index) const {
    const Summary::Function& function = functions_[index];
    return !function.key.empty() && function.location.is_in_system_header && !function.is_suspend;
  }

  // Two definitions of a symbol belong to different programs, so only a declaration joins them.
  void join_symbols() {
    for (const auto& symbol : graph_.functions_by_symbol_) {
      for (const auto& [declaration, is_defined] : symbol.second) {
        if (is_defined) continue;
        for (const FunctionIndex other : llvm::make_first_range(symbol.second)) {
          if (!functions_[other].key.empty()) {
            group_indices_.join(declaration, other);
          } else {
            // A file that has only the template's declaration cannot infer the instantiation.
            explicit_instantiations_.push_back({Dependency::Kind::instantiation, declaration, other,
                                                functions_[declaration].location});
          }
        }
      }
    }
  }

  void join_overrides() {
    for (const auto& [overrider, overridden] : graph_.project_.overrides) {
      if (!is_plain_system_function(overridden)) {
        group_indices_.join(overrider, overridden);
        continue;
      }
      const Summary::Function& function = functions_[overrider];
      restrictions_.push_back(
          {overrider,
           {function.location.text, Diagnostic(diag::err_declared_in_system_header, function.name,
                                               1, functions_[overridden].name)}});
    }
  }

  void find_restrictions() {
    for (const auto& [index, function] : llvm::enumerate(functions_)) {
      if (!is_plain_system_function(index) &&
          !(function.location.is_in_system_header && !function.insertion.path.empty()))
        continue;
      restrictions_.push_back(
          {static_cast<FunctionIndex>(index),
           {function.location.text,
            Diagnostic(diag::err_declared_in_system_header, function.name, 0, "")}});
    }
    for (const auto& [index, location] : graph_.c_use_locations_)
      restrictions_.push_back(
          {index, {location, Diagnostic(diag::err_called_from_c, functions_[index].name)}});
    for (const Summary::Blocker& blocker : graph_.project_.blockers) {
      if (blocker.kind == Summary::Blocker::Kind::address)
        restrictions_.push_back(
            {blocker.function,
             {blocker.location.text, Diagnostic(formatted_error, blocker.message)}});
    }
    // A lambda suspends whether it may or not.
    for (const Restriction& restriction : restrictions_)
      get_group(restriction.function).must_stay_plain |=
          !functions_[restriction.function].key.empty();
  }

  // Breadth first, so that each call chain is a shortest one.
  void propagate() {
    for (const Dependency& dependency :
         llvm::concat<const Dependency>(graph_.project_.dependencies, explicit_instantiations_))
      get_group(dependency.cause).dependents.push_back(&dependency);
    std::vector<const Group*> pending;
    for (FunctionIndex index = 0; index < functions_.size(); ++index) {
      Group& group = get_group(index);
      if (!functions_[index].is_suspend || group.suspend_member) continue;
      group.suspend_member = index;
      pending.push_back(&group);
    }
    for (std::size_t next = 0; next < pending.size(); ++next) {
      for (const Dependency* dependency : pending[next]->dependents) {
        Group& group = get_group(dependency->dependent);
        if (group.must_suspend()) continue;
        group.reason = dependency;
        if (group.will_suspend()) pending.push_back(&group);
      }
    }
  }

  void add_insertions() {
    for (FunctionIndex index = 0; index < functions_.size(); ++index) {
      const Summary::Function& function = functions_[index];
      const Summary::Insertion& insertion = function.insertion;
      if (insertion.path.empty() || function.location.is_in_system_header ||
          !get_group(index).will_suspend())
        continue;
      if (insertion.error.empty()) {
        plan_.insertions_by_path[insertion.path].push_back(insertion);
      } else {
        add_blocker({{function.location.text, Diagnostic(formatted_error, insertion.error)}},
                    index);
      }
    }
    // A declaration whose name is a macro has several keys if the files define that differently.
    for (auto& insertions : llvm::make_second_range(plan_.insertions_by_path)) {
      llvm::sort(insertions,
                 [](const auto& left, const auto& right) { return left.offset < right.offset; });
      insertions.erase(
          llvm::unique(insertions, [](const auto& left,
                                      const auto& right) { return left.offset == right.offset; }),
          insertions.end());
    }
  }

  void add_blockers() {
    for (const auto& [function, error] : restrictions_) {
      if (get_group(function).must_suspend()) add_blocker({error}, function);
    }
    for (const Summary::Blocker& blocker : graph_.project_.blockers) {
      if (blocker.kind == Summary::Blocker::Kind::address ||
          !get_group(blocker.function).will_suspend())
        continue;
      const bool is_warning = blocker.kind == Summary::Blocker::Kind::call_warning;
      AnnotationPlan::Blocker messages{
          {blocker.location.text,
           Diagnostic(is_warning ? formatted_warning : formatted_error, blocker.message)}};
      if (!blocker.caller_name.empty() && !blocker.call_location.is_in_system_header) {
        messages.push_back(
            {blocker.call_location.text, Diagnostic(diag::note_chain_call, blocker.caller_name,
                                                    functions_[blocker.function].name)});
      }
      add_blocker(std::move(messages), blocker.function);
    }
  }

  // One for each location, however many files, instantiations and calls lead to it.
  void add_blocker(AnnotationPlan::Blocker messages, FunctionIndex function) {
    if (!blocker_locations_.insert(messages.front().location).second) return;
    append_call_chain(function, messages);
    plan_.blockers.push_back(std::move(messages));
  }

  // The calls inside libraries are left out.
  void append_call_chain(FunctionIndex index, AnnotationPlan::Blocker& messages) {
    while (true) {
      const Group& group = get_group(index);
      const Summary::Function& member =
          functions_[group.suspend_member ? *group.suspend_member : group.reason->dependent];
      if (member.name != functions_[index].name) {
        messages.push_back({member.location.text, Diagnostic(diag::note_chain_virtual,
                                                             functions_[index].name, member.name)});
      }
      if (group.suspend_member)
        return messages.push_back(
            {member.location.text, Diagnostic(diag::note_chain_end, member.name)});
      const Dependency& reason = *group.reason;
      index = reason.cause;
      if (reason.location.is_in_system_header) continue;
      messages.push_back(
          {reason.location.text,
           reason.kind == Dependency::Kind::call
               ? Diagnostic(diag::note_chain_call, member.name, functions_[index].name)
               : Diagnostic(diag::note_chain_template, member.name)});
    }
  }

  const ProjectGraph& graph_;
  const std::vector<Summary::Function>& functions_;
  llvm::IntEqClasses group_indices_;
  std::vector<Group> groups_;
  std::vector<Dependency> explicit_instantiations_;
  std::vector<Restriction> restrictions_;
  std::set<std::string> blocker_locations_;
  AnnotationPlan plan_;
};

AnnotationPlan ProjectGraph::plan_annotations() const { return Planner(*this).plan(); }

}  // namespace fermata
