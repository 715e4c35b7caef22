#include "ir/verifier.h"

#include <set>

namespace fermata {
namespace {

class Verifier {
 public:
  Verifier(const CoroutineBody& coroutine, Stage stage)
      : coroutine_(coroutine),
        stage_(stage),
        is_in_scope_(coroutine.variables.size()),
        is_declared_(coroutine.variables.size()) {
    for (std::size_t id = 0; id < coroutine.variables.size(); ++id)
      is_in_scope_[id] = coroutine.variables[id].is_parameter;
  }

  std::string run() {
    visit(coroutine_.body);
    require(label_ == coroutine_.current_label(), "a suspension point has no node");
    require(stage_ != Stage::dispatched || dispatch_targets_.size() == label_,
            "no dispatch leads to some label");
    return std::move(violation_);
  }

 private:
  void require(bool condition, const char* violation, const std::string& subject = {}) {
    if (!condition && violation_.empty())
      violation_ = violation + (subject.empty() ? "" : ": " + subject);
  }

  void require_in_scope(VariableId id) {
    if (id != no_variable)
      require(is_in_scope_[id], "a variable is used outside its scope",
              coroutine_.variables[id].name);
  }

  void require_scope_exists(const std::string& scope) {
    require(scope == coroutine_.frame() || open_slots_.count(scope) != 0,
            "a slot is used outside its scope", scope);
  }

  void declare(const Node& node) {
    const Variable& variable = coroutine_.variables[node.variable];
    require(!is_declared_[node.variable], "a variable is declared twice", variable.name);
    is_declared_[node.variable] = is_in_scope_[node.variable] = true;
    if (stage_ == Stage::generated || !variable.in_frame()) return;
    require(variable.is_field || !node.is_hoisted, "a hoisted slot is no field", variable.name);
    const auto outer = coroutine_.outer_scopes.find(variable.slot());
    require_scope_exists(outer != coroutine_.outer_scopes.end() ? outer->second : "");
    open_slots_.insert(variable.slot());
  }

  void check_point(const SuspensionPoint& point) {
    require(point.label == ++label_, "a label is out of order", std::to_string(point.label));
    require_in_scope(point.result);
    if (stage_ == Stage::generated) return;
    require_scope_exists(point.scope);
    unsigned bytes = point.result_in_place ? coroutine_.pointer_size : 0;
    for (const VariableId id : point.saved) {
      require_in_scope(id);
      bytes += coroutine_.variables[id].size;
    }
    require(bytes <= coroutine_.saved_bytes, "the saved scalars do not fit",
            std::to_string(point.label));
  }

  void visit(const Nodes& nodes) {
    for (const Node& node : nodes) {
      if (node.kind == Node::Kind::declaration) declare(node);
      if (node.kind == Node::Kind::statement) require_in_scope(node.variable);
      if (node.point >= 0) check_point(coroutine_.points[node.point]);
      for (const DispatchCase& item : node.cases) {
        if (!item.comment.empty()) dispatch_targets_.insert(item.labels.until);
      }
      if (!node.caught.empty()) open_slots_.insert(node.caught);
      visit(node.body);
      visit(node.other);
      open_slots_.erase(node.caught);
    }
    for (const Node& node : nodes) {
      if (node.kind != Node::Kind::declaration) continue;
      is_in_scope_[node.variable] = false;
      open_slots_.erase(coroutine_.variables[node.variable].slot());
    }
  }

  const CoroutineBody& coroutine_;
  Stage stage_;
  std::vector<bool> is_in_scope_;
  std::vector<bool> is_declared_;
  std::set<std::string> open_slots_;
  std::set<Label> dispatch_targets_;
  Label label_ = 0;
  std::string violation_;
};

}  // namespace

std::string verify_body(const CoroutineBody& coroutine, Stage stage) {
  return Verifier(coroutine, stage).run();
}

}  // namespace fermata
