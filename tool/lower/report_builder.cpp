#include "lower/report_builder.h"

#include <llvm/ADT/StringExtras.h>

#include "passes/flow_graph.h"

namespace fermata {
namespace {

std::string name_of(const clang::FunctionDecl& function) {
  if (!is_lambda(&function)) {
    std::string name = function.getQualifiedNameAsString();
    constexpr llvm::StringRef unnamed = "(anonymous namespace)::";
    for (std::size_t at = 0; (at = name.find(unnamed)) != std::string::npos;)
      name.erase(at, unnamed.size());
    return name;
  }
  const clang::FunctionDecl* outer = named_function_around(function);
  return outer != nullptr ? "lambda in " + name_of(*outer) : "lambda";
}

std::vector<CodeLine> source_lines(const Context& context, TokenRange text) {
  const clang::SourceManager& sources = context.ast.getSourceManager();
  const auto [file, begin] = sources.getDecomposedExpansionLoc(context.tokens.location(text.begin));
  const unsigned end = sources.getFileOffset(
      sources.getExpansionRange(context.tokens.location(text.end - 1)).getEnd());
  const llvm::StringRef buffer = sources.getBufferData(file);
  std::vector<CodeLine> lines;
  unsigned number = context.line(text.begin);
  for (const llvm::StringRef line :
       llvm::split(buffer.slice(buffer.rfind('\n', begin) + 1, buffer.find('\n', end)), '\n')) {
    lines.push_back({line.rtrim().str(), number++});
  }
  return lines;
}

Spill describe_spill(const Context& context, const Variable& variable) {
  const std::vector<SuspensionPoint>& points = context.coroutine.points;
  const auto call = [&](Label label) {
    return "the call at line " +
           std::to_string(points[std::clamp<std::size_t>(label, 1, points.size()) - 1].line);
  };
  Spill spill{variable.declared_name.empty() ? variable.name : variable.declared_name,
              context.line(variable.origin), ""};
  const Label next = variable.alive.after + 1;
  if (variable.crossed != 0) {
    spill.why = "used at line " + std::to_string(context.line(variable.later_use)) + ", after " +
                call(variable.crossed);
  } else if (variable.alive.empty() || variable.alive.after >= points.size()) {
    spill.why = "built during " + call(variable.alive.after);
  } else if (variable.declared_name.empty()) {
    spill.why = "a temporary that outlives " + call(next);
  } else {
    spill.why = variable.has_destructor ? "destroyed after " + call(next)
                                        : "its address may be in use during " + call(next);
  }
  return spill;
}

std::map<std::string, const Variable*> get_slots(const CoroutineBody& coroutine) {
  std::map<std::string, const Variable*> slots;
  for (const Variable& variable : coroutine.variables) {
    if (variable.in_frame()) slots[variable.slot()] = &variable;
  }
  return slots;
}

// Calls `visit` with the label of each state from which one of the steps is reached directly.
template <class Visit>
void for_each_state_before(const FlowGraph& graph, FlowGraph::Steps pending, Visit visit) {
  llvm::DenseSet<FlowGraph::StepId> seen;
  while (!pending.empty()) {
    const FlowGraph::StepId id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second) continue;
    const FlowGraph::Step& step = graph.step(id);
    if (step.point >= 0 || id == FlowGraph::entry) {
      visit(static_cast<Label>(step.point + 1));
    } else {
      llvm::append_range(pending, step.predecessors);
    }
  }
}

void add_transitions(const CoroutineBody& coroutine, std::vector<State>& states) {
  const FlowGraph graph(coroutine);
  for (FlowGraph::StepId id = 0; id < static_cast<FlowGraph::StepId>(graph.size()); ++id) {
    const FlowGraph::Step& step = graph.step(id);
    if (step.point < 0) continue;
    for_each_state_before(graph, step.predecessors,
                          [&](Label from) { states[from].next.push_back(step.point + 1); });
  }
  for_each_state_before(graph, graph.returns(),
                        [&](Label from) { states[from].may_return = true; });
}

}  // namespace

FunctionReport explain(const Context& context, TokenRange text, FunctionReport::Form form) {
  const CoroutineBody& coroutine = context.coroutine;
  FunctionReport report;
  report.name = name_of(context.function);
  report.origin = context.tokens.index(context.function.getLocation());
  report.file =
      context.ast.getSourceManager().getPresumedLoc(context.function.getLocation()).getFilename();
  report.line = context.line(report.origin);
  report.form = form;
  report.source = source_lines(context, text);
  report.states.resize(coroutine.points.size() + 1);
  report.states[0].line = report.line;

  const std::map<std::string, const Variable*> slots = get_slots(coroutine);
  for (const auto& [name, variable] : slots)
    report.slots[name] = describe_spill(context, *variable);
  for (const SuspensionPoint& point : coroutine.points) {
    State& state = report.states[point.label];
    state = {point.label, point.line, point.call, {}, {}, {}, false};
    for (std::string scope = point.scope; scope != coroutine.frame();
         scope = coroutine.outer_scopes.at(scope)) {
      const auto slot = slots.find(scope);
      if (slot != slots.end() && slot->second->alive.contains(point.label))
        state.alive.push_back(report.slots[scope].name);
    }
    llvm::append_range(state.alive, llvm::reverse(coroutine.frame_parameters));
    std::reverse(state.alive.begin(), state.alive.end());
    for (const VariableId id : point.saved) {
      state.saved.push_back(describe_spill(context, coroutine.variables[id]));
      state.alive.push_back(state.saved.back().name);
    }
  }
  add_transitions(coroutine, report.states);
  llvm::erase_if(report.states,
                 [](const State& state) { return state.label != 0 && state.call.empty(); });
  return report;
}

void add_to_frame_table(const Context& context, std::vector<std::string>& rows) {
  const CoroutineBody& coroutine = context.coroutine;
  if (coroutine.points.empty()) return;
  rows.push_back("function " +
                 std::to_string(context.line(
                     context.tokens.index(context.function.getBody()->getBeginLoc()))) +
                 " " + name_of(context.function));
  const std::map<std::string, const Variable*> slots = get_slots(coroutine);
  for (const auto& [slot, outer] : coroutine.outer_scopes) {
    std::vector<std::string> words{"slot", slot, outer};
    if (const auto found = slots.find(slot);
        found != slots.end() && !found->second->declared_name.empty()) {
      const Variable& variable = *found->second;
      words.insert(words.end(),
                   {variable.declared_name, std::to_string(variable.alive.after),
                    std::to_string(std::min(variable.alive.until, coroutine.current_label()))});
    }
    rows.push_back(llvm::join(words, " "));
  }
  for (const SuspensionPoint& point : coroutine.points) {
    rows.push_back("point " + std::to_string(point.label) + " " + point.scope);
    for (const VariableId id : point.saved) rows.back() += " " + coroutine.variables[id].name;
  }
}

std::string frame_table_text(const std::vector<std::string>& rows) {
  if (rows.empty()) return "";
  std::string text = "\nFERMATA_FOR_DEBUGGER(const char* const fermata_frame_table[] = {\n";
  for (const std::string& row : rows) text += "  " + string_literal(row) + ",\n";
  return text + "});\n";
}

}  // namespace fermata
