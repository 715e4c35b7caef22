#include "passes/hoist_declarations.h"

#include <clang/Basic/CharInfo.h>
#include <llvm/ADT/StringSet.h>

#include <deque>

#include "passes/allocate_slots.h"

namespace fermata {
namespace {

using Kind = Node::Kind;
using Storage = Variable::Storage;

// A larger native object stays in its scope, which lets others share its memory.
constexpr unsigned max_native_bytes = 256;

bool contains_node(llvm::ArrayRef<Node> nodes, llvm::function_ref<bool(const Node&)> matches) {
  return llvm::any_of(nodes, [&](const Node& node) {
    return matches(node) || contains_node(node.body, matches) || contains_node(node.other, matches);
  });
}

// The jumps that may leave a list of nodes.
struct Exits {
  bool breaks = false;
  bool continues = false;
  bool has_goto = false;

  void add(const Node& node) {
    Exits inner;
    for (const Nodes* nodes : {&node.body, &node.other}) {
      for (const Node& each : *nodes) inner.add(each);
    }
    const bool is_loop = node.kind == Kind::loop;
    breaks = breaks || node.jumps.breaks || (inner.breaks && !is_loop && node.kind != Kind::choice);
    continues = continues || node.jumps.continues || (inner.continues && !is_loop);
    has_goto = has_goto || !node.jumps.gotos.empty() || inner.has_goto;
  }
};

// Where declarations move to: the start of a list that no jump can enter, or after a declaration
// that cannot move.
struct Destination {
  const Nodes* list = nullptr;
  Nodes declarations;
  llvm::StringSet<> undeclared_names;  // of the later scalars that stay where they are
};

// The way from a destination down to the nodes that are being visited.
struct Path {
  Destination* destination = nullptr;
  bool enters_loop = false;
  // The objects to destroy after the innermost loop or switch, if the path enters one.
  std::vector<VariableId>* break_cleanups = nullptr;
};

class Hoister {
 public:
  Hoister(CoroutineBody& coroutine, const Tokens& tokens)
      : coroutine_(coroutine), tokens_(tokens) {}

  void run() {
    if (coroutine_.has_statement_expressions) return;
    // A jump of the user's that passes a slot relies on the declaration's position.
    if (contains_node(coroutine_.body, [](const Node& node) { return node.kind == Kind::entry; }))
      return;
    contains_node(coroutine_.body, [this](const Node& node) {
      has_try_block_ = has_try_block_ || node.kind == Kind::try_block;
      if (node.kind == Kind::declaration || node.is_hoistable) {
        for (const llvm::StringRef name : find_identifiers(node))
          names_in_declarations_.insert(name);
      }
      return false;
    });
    visit(coroutine_.body, {});
    Label label = 0;
    number_nodes(coroutine_.body, label);
  }

 private:
  // Of the declared type or the barrier. Edits add only the names of aliases and barriers.
  [[nodiscard]] std::vector<llvm::StringRef> find_identifiers(const Node& node) const {
    std::vector<llvm::StringRef> names;
    const auto add = [&](const TokenRope& code) {
      for (const Fragment& piece : code.pieces()) {
        for (llvm::StringRef text = piece.text; !text.empty();) {
          names.push_back(text.take_while([](char each) {
            return clang::isAsciiIdentifierContinue(each, true) || !clang::isASCII(each);
          }));
          text = text.drop_front(std::max<std::size_t>(names.back().size(), 1));
        }
        for (TokenIndex token = piece.range.begin; token < piece.range.end; ++token) {
          if (tokens_.is(token, tok::identifier)) names.push_back(tokens_.text(token));
        }
      }
    };
    add(node.code);
    if (node.kind == Kind::declaration) {
      add(coroutine_.variables[node.variable].type);
      add(coroutine_.variables[node.variable].arguments);
    }
    return names;
  }

  // A call that is evaluated at compile time may have __builtin_LINE() as a default argument.
  [[nodiscard]] bool may_read_line_number(const Node& node) const {
    const bool is_type = node.kind == Kind::declaration;
    return llvm::any_of(
        (is_type ? coroutine_.variables[node.variable].type : node.code).pieces(),
        [&](const Fragment& piece) {
          bool is_evaluated = !is_type;
          return llvm::any_of(llvm::seq(piece.range.begin, piece.range.end), [&](TokenIndex token) {
            is_evaluated = is_evaluated || tokens_.is(token, tok::less, tok::l_square);
            return is_evaluated && tokens_.is(token, tok::l_paren, tok::l_brace);
          });
        });
  }

  [[nodiscard]] bool is_native_scalar(const Node& node) const {
    return node.kind == Kind::declaration &&
           coroutine_.variables[node.variable].storage == Storage::native_scalar;
  }

  [[nodiscard]] bool uses_undeclared_name(const Node& node, const Destination& destination) const {
    return !destination.undeclared_names.empty() &&
           llvm::any_of(find_identifiers(node), [&](llvm::StringRef name) {
             return destination.undeclared_names.contains(name);
           });
  }

  [[nodiscard]] bool has_movable_guard(const Variable& variable) const {
    if ((variable.is_named || variable.is_scalar()) && !variable.has_unique_name) return false;
    if (variable.storage == Storage::scratch)
      return variable.slot_size && *variable.slot_size <= max_native_bytes;
    if (variable.storage != Storage::part) return variable.is_field;
    // A Return destroys the result of an earlier return statement whose exception was caught.
    const llvm::StringRef guard = variable.part_guard;
    return guard == "Part" || (guard == "Return" && !has_try_block_);
  }

  [[nodiscard]] static bool needs_cleanup(const Variable& variable) {
    return variable.has_destructor && !variable.is_scalar() && !variable.ends_explicitly;
  }

  // `exits` are those of the rest of the node's scope.
  [[nodiscard]] bool can_hoist(const Node& node, const Path& path, const Exits& exits) const {
    if (uses_undeclared_name(node, *path.destination)) return false;
    if (node.kind != Kind::declaration) return node.is_hoistable;
    const Variable& variable = coroutine_.variables[node.variable];
    if (is_native_scalar(node))
      return variable.has_unique_name && names_in_declarations_.contains(variable.name);
    return has_movable_guard(variable) &&
           (!needs_cleanup(variable) ||
            (!exits.has_goto && !(exits.continues && path.enters_loop)));
  }

  void append_cleanups(const std::vector<VariableId>& variables, Nodes& nodes) const {
    std::vector<TokenRope> calls;
    for (const VariableId id : llvm::reverse(variables))
      calls.emplace_back(coroutine_.variables[id].name + ".destroy();");
    if (!calls.empty()) nodes.emplace_back(Kind::statement, no_token, join(calls, " "));
  }

  // Whether the node declares something whose scope or lifetime needs the braces around it.
  [[nodiscard]] bool needs_braces(const Node& node) const {
    if (is_native_scalar(node))
      return !llvm::StringRef(coroutine_.variables[node.variable].name)
                  .starts_with(coroutine_.prefix);
    return node.kind == Kind::declaration || node.kind == Kind::barrier ||
           node.kind == Kind::alias || node.declares || !node.caught.empty();
  }

  [[nodiscard]] bool needs_braces(const Nodes& nodes) const {
    return llvm::any_of(nodes, [this](const Node& node) { return needs_braces(node); });
  }

  // Adds the node to `out`, once the declarations inside it have moved.
  void visit_children(Node node, Path path, Nodes& out) {
    if (node.labels.empty()) return out.push_back(std::move(node));
    std::vector<VariableId> break_cleanups;
    if (node.kind == Kind::loop || node.kind == Kind::choice) path.break_cleanups = &break_cleanups;
    path.enters_loop = path.enters_loop || node.kind == Kind::loop;
    if (node.kind == Kind::try_block || node.kind == Kind::constant_branch ||
        node.kind == Kind::handler)
      path = {};
    visit(node.body, path);
    visit(node.other, path);
    if (node.kind == Kind::block && !needs_braces(node.body)) {
      llvm::move(node.body, std::back_inserter(out));
    } else {
      out.push_back(std::move(node));
    }
    append_cleanups(break_cleanups, out);
  }

  // Moves the declaration to the path's destination. Adds its variable to `cleanups` if it now
  // outlives `scope`.
  void hoist(Node node, const Path& path, const Exits& exits, const Nodes& scope,
             std::vector<VariableId>& cleanups) {
    if (node.kind == Kind::declaration) {
      Variable& variable = coroutine_.variables[node.variable];
      variable.hoisted_from = {node.labels.after, scope.back().labels.until};
      if (needs_cleanup(variable) && path.destination->list != &scope) {
        cleanups.push_back(node.variable);
        if (exits.breaks && path.break_cleanups != nullptr)
          path.break_cleanups->push_back(node.variable);
      }
    }
    // A breakpoint on the source's line must stop at the initialization.
    if (!may_read_line_number(node)) node.origin = no_token;
    node.is_hoisted = true;
    path.destination->declarations.push_back(std::move(node));
  }

  void visit(Nodes& nodes, Path path) {
    if (nodes.empty() || nodes.front().labels.after == nodes.back().labels.until) return;
    const Label last = nodes.back().labels.until;
    std::vector<Exits> exits(nodes.size() + 1);
    for (std::size_t index = nodes.size(); index-- > 0;)
      (exits[index] = exits[index + 1]).add(nodes[index]);

    Nodes out;
    std::deque<std::pair<std::size_t, Destination>> destinations;  // with their indices in `out`
    const auto add_destination = [&] {
      destinations.push_back({out.size(), {&nodes, {}, {}}});
      path = {&destinations.back().second};
    };
    if (path.destination == nullptr) add_destination();
    std::vector<VariableId> cleanups;
    for (auto [index, node] : llvm::enumerate(nodes)) {
      const bool is_declaration =
          is_native_scalar(node) || (needs_braces(node) && node.caught.empty());
      if (!is_declaration) {
        visit_children(std::move(node), path, out);
      } else if (node.labels.after != last && can_hoist(node, path, exits[index])) {
        hoist(std::move(node), path, exits[index], nodes, cleanups);
      } else if (is_native_scalar(node)) {
        path.destination->undeclared_names.insert(coroutine_.variables[node.variable].name);
        out.push_back(std::move(node));
      } else {
        out.push_back(std::move(node));
        add_destination();
      }
    }
    nodes = insert_declarations(std::move(out), destinations);
    end_scope(nodes, cleanups);
  }

  static Nodes insert_declarations(Nodes nodes,
                                   std::deque<std::pair<std::size_t, Destination>>& destinations) {
    Nodes merged;
    auto next = nodes.begin();
    for (auto& [index, destination] : destinations) {
      const auto end = nodes.begin() + static_cast<std::ptrdiff_t>(index);
      std::move(std::exchange(next, end), end, std::back_inserter(merged));
      llvm::move(destination.declarations, std::back_inserter(merged));
    }
    std::move(next, nodes.end(), std::back_inserter(merged));
    return merged;
  }

  // What stayed in the scope was declared later, and must be destroyed first.
  void end_scope(Nodes& nodes, const std::vector<VariableId>& cleanups) const {
    if (cleanups.empty() || ends_by_leaving(nodes)) return;
    if (llvm::any_of(nodes, [this](const Node& node) {
          return !is_native_scalar(node) && needs_braces(node);
        })) {
      Node block(Kind::block, no_token);
      block.body = std::exchange(nodes, {});
      nodes.push_back(std::move(block));
    }
    append_cleanups(cleanups, nodes);
  }

  CoroutineBody& coroutine_;
  const Tokens& tokens_;
  bool has_try_block_ = false;
  llvm::StringSet<> names_in_declarations_;
};

}  // namespace

void hoist_declarations(CoroutineBody& coroutine, const Tokens& tokens) {
  Hoister(coroutine, tokens).run();
}

}  // namespace fermata
