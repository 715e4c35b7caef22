#include "lower/jumps.h"

#include "frontend/walk.h"
#include "lower/signature.h"
#include "lower/syntax.h"

namespace fermata {
namespace {

std::vector<Jump> find_jumps(const Context& context) {
  std::vector<Jump> jumps;
  for_each_evaluated(context.function.getBody(), [&](const clang::Stmt& statement) {
    const auto from = [&] { return context.tokens.index(statement.getBeginLoc()); };
    if (const auto* jump = dyn_cast<clang::GotoStmt>(&statement)) {
      jumps.push_back(
          {jump, from(), context.tokens.index(jump->getLabel()->getStmt()->getIdentLoc()), ""});
    } else if (const auto* choice = dyn_cast<clang::SwitchStmt>(&statement)) {
      for (const clang::SwitchCase* each = choice->getSwitchCaseList(); each != nullptr;
           each = each->getNextSwitchCase()) {
        jumps.push_back({choice, from(), context.tokens.index(each->getKeywordLoc()), ""});
      }
    }
    return true;
  });
  std::sort(jumps.begin(), jumps.end(),
            [](const Jump& left, const Jump& right) { return left.to < right.to; });
  return jumps;
}

}  // namespace

JumpLowerer::JumpLowerer(Context& context) : context_(context), jumps_(find_jumps(context)) {}

void JumpLowerer::add_label(Node label, Nodes& out) {
  const llvm::ArrayRef<Jump> all(jumps_);
  const llvm::ArrayRef<Jump> jumps =
      llvm::ArrayRef(
          llvm::partition_point(all, [&](const Jump& jump) { return jump.to < label.origin; }),
          all.end())
          .take_while([&](const Jump& jump) { return jump.to == label.origin; });
  const auto is_direct = [](const Jump& jump) { return jump.entry.empty(); };
  if (!llvm::all_of(jumps, is_direct)) add_entry(label, jumps, out);
  if (jumps.empty() || llvm::any_of(jumps, is_direct)) out.push_back(std::move(label));
}

void JumpLowerer::add_entry(const Node& label, llvm::ArrayRef<Jump> jumps, Nodes& out) {
  CoroutineBody& coroutine = context_.coroutine;
  SuspensionPoint entry;
  entry.label = coroutine.current_label() + 1;
  entry.line = context_.line(label.origin);
  const std::string name = coroutine.resume_label(entry.label);
  for (const Jump& jump : jumps) {
    if (jump.entry.empty()) continue;
    const TokenRope detour = "{ " + coroutine.frame() + ".label = " + std::to_string(entry.label) +
                             "; goto " + jump.entry + "; }";
    if (isa<clang::GotoStmt>(jump.source)) {
      context_.edits.replace({jump.from, statement_end(context_.tokens, *jump.source)}, detour);
      continue;
    }
    remove_fallthroughs_to(jump);
    Nodes& cases = diverted_cases_[jump.source];
    cases.push_back(label);
    cases.emplace_back(Node::Kind::statement, label.origin, detour);
    cases.back().jumps.gotos = {name};
    cases.back().jumps.falls_through = false;
  }
  out.emplace_back(Node::Kind::entry, label.origin);
  out.back().point = static_cast<int>(coroutine.points.size());
  out.back().jumps.labels = label.jumps.labels;
  out.back().jumps.labels.push_back(name);
  coroutine.points.push_back(std::move(entry));
}

// A case that has moved leaves the [[fallthrough]] before it with nothing to fall to.
void JumpLowerer::remove_fallthroughs_to(const Jump& jump) {
  TokenIndex previous = jump.from;
  for (const Jump* other = &jump; other != jumps_.data() && previous == jump.from;) {
    if ((--other)->source == jump.source) previous = other->to;
  }
  remove_attributes(context_.tokens, {previous, jump.to}, {"fallthrough"}, context_.edits);
}

}  // namespace fermata
