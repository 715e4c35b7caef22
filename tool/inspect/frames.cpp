#include "inspect/frames.h"

#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/callee.h"
#include "frontend/lowered_name.h"
#include "frontend/walk.h"

namespace fermata {
namespace {

constexpr std::uint64_t label_size = 4;

template <class Kind>
const Kind* member(const clang::CXXRecordDecl* record, llvm::StringRef name) {
  if (record == nullptr) return nullptr;
  const clang::DeclContext::lookup_result found =
      record->lookup(&record->getASTContext().Idents.get(name));
  return found.empty() ? nullptr : dyn_cast<Kind>(found.front());
}

std::uint64_t constant(const clang::CXXRecordDecl* record, llvm::StringRef name) {
  return member<clang::VarDecl>(record, name)
      ->getInit()
      ->EvaluateKnownConstInt(record->getASTContext())
      .getZExtValue();
}

const clang::TemplateArgument& first_argument(clang::QualType type) {
  return cast<clang::ClassTemplateSpecializationDecl>(
             type.getNonReferenceType()->getAsCXXRecordDecl())
      ->getTemplateArgs()[0];
}

std::uint64_t size_of(const clang::ASTContext& context, clang::QualType type) {
  return context.getTypeSizeInChars(type->isReferenceType() ? context.VoidPtrTy : type)
      .getQuantity();
}

std::string without(std::string text, std::initializer_list<llvm::StringRef> noise) {
  for (const llvm::StringRef part : noise) {
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos;)
      text.erase(at, part.size());
  }
  return text;
}

std::string readable(std::string text) {
  return without(restore_declared_names(std::move(text)),
                 {"(anonymous namespace)::", "fermata::abi::closures::"});
}

std::string type_name(const clang::ASTContext& context, clang::QualType type) {
  return readable(type.getCanonicalType().getAsString(context.getPrintingPolicy()));
}

class FrameDescriber {
 public:
  FrameDescriber(const clang::CallExpr& entry, const FunctionReport& function)
      : layout_(entry), context_(layout_.body->getASTContext()), function_(function) {}

  void describe(Instance& instance) {
    add_parameters();
    add_captures();
    for (const clang::VarDecl* slot : layout_.slots) add_slot(*slot);
    for_each_evaluated(layout_.body->getBody(), [this](const clang::Stmt& node) {
      if (const auto* call = dyn_cast<clang::CXXMemberCallExpr>(&node)) add_if_suspension(*call);
      if (const auto* made = dyn_cast<clang::CXXConstructExpr>(&node)) add_if_result_address(*made);
      return true;
    });
    llvm::sort(items_, [](const FrameItem& left, const FrameItem& right) {
      return std::tie(left.offset, left.states, left.variable) <
             std::tie(right.offset, right.states, right.variable);
    });
    instance.frame_size = layout_.size;
    instance.items = std::move(items_);
  }

 private:
  // One row serves all the states that have the same thing at the same place.
  void add(FrameItem item) {
    const auto [known, added] =
        rows_.try_emplace({item.offset, item.variable, item.spill.line}, items_.size());
    added ? items_.push_back(std::move(item))
          : llvm::append_range(items_[known->second].states, item.states);
  }

  void add_control(const char* name, const char* type, std::uint64_t offset, std::uint64_t size,
                   const char* why, Label label) {
    add({"control", {name, 0, why}, name, type, offset, size, {label}});
  }

  void add_parameters() {
    const clang::CXXRecordDecl* all =
        member<clang::CXXRecordDecl>(layout_.machine, "Parameters")->getDefinition();
    if (all == nullptr) return;
    for (const auto& [index, base] : llvm::enumerate(all->bases())) {
      const clang::CXXRecordDecl* one = base.getType()->getAsCXXRecordDecl();
      if (one->field_empty()) continue;
      const clang::QualType type = one->field_begin()->getType();
      const std::string name =
          layout_.body->getParamDecl(static_cast<unsigned>(index) + 1)->getNameAsString();
      const auto offset = static_cast<std::uint64_t>(
          context_.getASTRecordLayout(all).getBaseClassOffset(one).getQuantity());
      add({"parameter",
           {name.empty() ? "(unnamed)" : name, function_.line,
            "a by-value parameter, which lives until the function exits"},
           name,
           type_name(context_, type),
           offset,
           size_of(context_, type),
           {}});
    }
  }

  void add_captures() {
    const clang::CXXRecordDecl& closure = *layout_.body->getParent();
    const std::uint64_t begin = layout_.header - constant(layout_.machine, "captures_size");
    for (const auto& [capture, field] : llvm::zip(closure.captures(), closure.fields())) {
      const std::string name =
          capture.capturesThis() ? "this" : capture.getCapturedVar()->getNameAsString();
      const std::uint64_t offset =
          begin +
          context_.toCharUnitsFromBits(static_cast<std::int64_t>(context_.getFieldOffset(field)))
              .getQuantity();
      add({"capture",
           {name, function_.line, "the body refers to it"},
           name,
           type_name(context_, field->getType()),
           offset,
           size_of(context_, field->getType()),
           {}});
    }
  }

  void add_slot(const clang::VarDecl& slot) {
    const clang::CXXRecordDecl* guard = slot.getType()->getAsCXXRecordDecl();
    const std::uint64_t size = constant(guard, "pushed");
    const auto known = function_.slots.find(slot.getNameAsString());
    const unsigned line = context_.getSourceManager().getPresumedLineNumber(slot.getLocation());
    const bool is_exception = known == function_.slots.end();
    slot_rows_[&slot] = items_.size();
    items_.push_back(
        {"slot",
         is_exception ? Spill{"exception", line, "a handler waits, and must get it back"}
                      : known->second,
         slot.getNameAsString(),
         is_exception ? "std::exception_ptr"
                      : type_name(context_, first_argument(slot.getType()).getAsType()),
         layout_.ends.lookup(&slot) - size,
         size,
         {}});
  }

  [[nodiscard]] Label label_in(const clang::Expr& argument) const {
    Label label = 0;
    any_evaluated(&argument, [&](const clang::Stmt& node) {
      if (const auto* number = dyn_cast<clang::IntegerLiteral>(&node))
        label = static_cast<Label>(number->getValue().getZExtValue());
      return label != 0;
    });
    return label;
  }

  void add_if_suspension(const clang::CXXMemberCallExpr& call) {
    const std::optional<std::uint64_t> end = layout_.end_of(*call.getImplicitObjectArgument());
    if (!end || call.getMethodDecl() == nullptr ||
        !call.getMethodDecl()->getName().starts_with("suspend"))
      return;
    const Label label = label_in(*call.getArg(0));
    const State& state = *llvm::partition_point(
        function_.states, [=](const State& each) { return each.label < label; });
    add_control("label", layout_.head > label_size ? "label and distance" : "label", *end,
                layout_.head, "tells where to go on", label);
    std::uint64_t offset = *end + layout_.head;
    for (const auto& [spill, scalar] : llvm::zip(state.saved, llvm::drop_begin(call.arguments()))) {
      const clang::QualType type = scalar->IgnoreImpCasts()->getType();
      const bool is_reference = is_in_abi(type->getAsCXXRecordDecl(), "Ref");
      add({"scalar",
           spill,
           spill.name,
           type_name(context_, is_reference ? first_argument(type).getAsType() : type),
           offset,
           size_of(context_, type),
           {label}});
      offset += size_of(context_, type);
    }
    add_control("resume", "function pointer", *end + layout_.reserved - layout_.word, layout_.word,
                "continues this function", label);
    const clang::Decl* scope = call.getImplicitObjectArgument()->getReferencedDeclOfCallee();
    for (auto row = slot_rows_.find(scope); row != slot_rows_.end(); row = slot_rows_.find(scope)) {
      items_[row->second].states.push_back(label);
      scope =
          cast<clang::CXXConstructExpr>(cast<clang::VarDecl>(scope)->getInit()->IgnoreImplicit())
              ->getArg(0)
              ->getReferencedDeclOfCallee();
    }
  }

  void add_if_result_address(const clang::CXXConstructExpr& made) {
    if (!is_in_abi(made.getType()->getAsCXXRecordDecl(), "Call") || made.getNumArgs() != 3) return;
    add_control("result", "pointer",
                layout_.end_of(*made.getArg(0)).value_or(0) + layout_.reserved - (2 * layout_.word),
                layout_.word, "where the callee builds its result", label_in(*made.getArg(1)));
  }

  FrameLayout layout_;
  const clang::ASTContext& context_;
  const FunctionReport& function_;
  std::vector<FrameItem> items_;
  std::map<std::tuple<std::uint64_t, std::string, unsigned>, std::size_t> rows_;
  llvm::DenseMap<const clang::Decl*, std::size_t> slot_rows_;
};

}  // namespace

bool is_in_abi(const clang::NamedDecl* decl, llvm::StringRef name) {
  return decl != nullptr && decl->getIdentifier() != nullptr && decl->getName() == name &&
         llvm::StringRef(decl->getQualifiedNameAsString()).starts_with("fermata::abi::");
}

bool is_slot_guard(const clang::CXXRecordDecl* record) {
  return llvm::any_of(std::array{"Local", "BranchLocal", "Field", "BranchField", "Caught"},
                      [&](const char* name) { return is_in_abi(record, name); });
}

bool is_call(clang::QualType type) {
  return is_in_abi(type->getAsCXXRecordDecl(), "Call") ||
         is_in_abi(type->getAsCXXRecordDecl(), "ConstructorCall") ||
         is_in_abi(type->getAsCXXRecordDecl(), "Reentry");
}

std::string instance_name(const clang::FunctionDecl& function) {
  const clang::ASTContext& context = function.getASTContext();
  std::string name;
  llvm::raw_string_ostream stream(name);
  if (is_lambda(&function)) {
    stream << "lambda at line "
           << context.getSourceManager().getPresumedLineNumber(function.getLocation()) << ' ';
  } else {
    function.getNameForDiagnostic(stream, context.getPrintingPolicy(), true);
  }
  std::vector<std::string> types;
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    if (!is_call(parameter->getType()))
      types.push_back(parameter->getType().getAsString(context.getPrintingPolicy()));
  }
  stream << '(' << llvm::join(types, ", ") << ')';
  const clang::FunctionDecl* outer = named_function_around(function);
  if (is_lambda(&function) && outer != nullptr) stream << " in " << instance_name(*outer);
  return readable(name);
}

const clang::CallExpr* machine_entry(const clang::FunctionDecl& function) {
  const clang::CallExpr* entry = nullptr;
  any_evaluated(function.getBody(), [&](const clang::Stmt& node) {
    const auto* call = dyn_cast<clang::CallExpr>(&node);
    if (call != nullptr && is_in_abi(call->getDirectCallee(), "enter")) entry = call;
    return entry != nullptr;
  });
  return entry;
}

FrameLayout::FrameLayout(const clang::CallExpr& entry)
    : body(entry.getArg(1)->getType()->getAsCXXRecordDecl()->getLambdaCallOperator()) {
  any_evaluated(entry.getDirectCallee()->getBody(), [this](const clang::Stmt& node) {
    if (const auto* call = dyn_cast<clang::CallExpr>(&node))
      machine = cast<clang::CXXMethodDecl>(call->getDirectCallee())->getParent();
    return machine != nullptr;
  });
  header = constant(machine, "header_size");
  const clang::QualType frame = body->getParamDecl(0)->getType();
  word = size_of(body->getASTContext(), frame);
  head = constant(frame->getPointeeCXXRecordDecl(), "has_slots") != 0 ? 2 * label_size : label_size;
  reserved =
      llvm::alignTo(head + first_argument(frame).getAsIntegral().getZExtValue(), word) + word;
  entry_capacity = constant(machine, "entry_capacity");
  size = ends[body->getParamDecl(0)] = header;
  for_each_evaluated(body->getBody(), [this](const clang::Stmt& node) {
    const auto* declaration = dyn_cast<clang::DeclStmt>(&node);
    const auto* slot =
        declaration != nullptr ? dyn_cast<clang::VarDecl>(*declaration->decl_begin()) : nullptr;
    const clang::CXXRecordDecl* guard =
        slot != nullptr ? slot->getType()->getAsCXXRecordDecl() : nullptr;
    if (!is_slot_guard(guard)) return true;
    const clang::Expr& outer =
        *cast<clang::CXXConstructExpr>(slot->getInit()->IgnoreImplicit())->getArg(0);
    const std::uint64_t end = end_of(outer).value_or(header) + constant(guard, "pushed");
    size = std::max(size, ends[slot] = end);
    slots.push_back(slot);
    return true;
  });
  size += reserved;
}

std::optional<std::uint64_t> FrameLayout::end_of(const clang::Expr& scope) const {
  const auto* name = dyn_cast<clang::DeclRefExpr>(scope.IgnoreImpCasts());
  const auto found = ends.find(name != nullptr ? name->getDecl() : nullptr);
  return found != ends.end() ? std::optional(found->second) : std::nullopt;
}

void describe_frame(const clang::CallExpr& entry, const FunctionReport& function,
                    Instance& instance) {
  FrameDescriber(entry, function).describe(instance);
}

}  // namespace fermata
