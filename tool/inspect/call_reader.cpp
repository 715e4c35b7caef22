#include "inspect/call_reader.h"

#include <clang/AST/Mangle.h>

#include "frontend/llvm_versions.h"
#include "frontend/lowered_name.h"
#include "frontend/walk.h"
#include "inspect/static_stacks.h"

namespace fermata {
namespace {

bool is_continuation(const clang::Expr* argument) { return is_call(argument->getType()); }

// The runtime's helpers take the scope itself.
bool passes_continuation(const clang::Expr* argument) {
  return is_continuation(argument) ||
         is_in_abi(argument->getType()->getAsCXXRecordDecl(), "Frame") ||
         is_slot_guard(argument->getType()->getAsCXXRecordDecl());
}

// Null unless the node calls a lowered constructor.
const clang::CXXConstructExpr* find_lowered_construction(const clang::Stmt& node) {
  const auto* made = dyn_cast<clang::CXXConstructExpr>(&node);
  const bool is_lowered =
      made != nullptr && made->getNumArgs() > 0 && !is_call(made->getType()) &&
      is_in_abi(made->getArg(0)->getType()->getAsCXXRecordDecl(), "ConstructorCall");
  return is_lowered ? made : nullptr;
}

// The scope or the caller that a continuation is made from.
const clang::Expr& get_continuation_source(const clang::Expr& continuation) {
  const clang::Expr* source = &continuation;
  while (const auto* made = dyn_cast<clang::CXXConstructExpr>(source->IgnoreImplicit()))
    source = made->getArg(0);
  return *source;
}

bool is_push(const clang::CallExpr& call) {
  return is_in_abi(call.getDirectCallee(), "make_room") ||
         is_in_abi(call.getDirectCallee(), "open_frame");
}

bool is_virtual(const clang::CallExpr& call) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(call.getDirectCallee());
  if (method == nullptr || !method->isVirtual() || method->hasAttr<clang::FinalAttr>() ||
      method->getParent()->isEffectivelyFinal())
    return false;
  const auto* name = dyn_cast<clang::MemberExpr>(call.getCallee()->IgnoreParens());
  return name == nullptr || !name->hasQualifier();
}

bool is_users_function(const clang::FunctionDecl& function) {
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  const bool is_lowered =
      function.getNumParams() > 0 && function.getParamDecl(0)->getName().ends_with("_caller");
  return is_lowered && sources.isWrittenInMainFile(sources.getExpansionLoc(function.getLocation()));
}

// Columns mean nothing in generated code.
std::string get_source_location(const clang::Decl& decl) {
  const clang::PresumedLoc place =
      decl.getASTContext().getSourceManager().getPresumedLoc(decl.getLocation());
  return place.getFilename() + (":" + std::to_string(place.getLine()));
}

// A suspend lambda's own closure is the last argument of the wrapper around it.
const clang::Decl* written_body(clang::QualType type) {
  const clang::CXXRecordDecl* body = type->getAsCXXRecordDecl();
  const auto* wrapper = dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(body);
  if (wrapper == nullptr || !is_in_abi(wrapper, wrapper->getName())) return body;
  for (const clang::TemplateArgument& argument : wrapper->getTemplateArgs().asArray()) {
    if (const clang::CXXRecordDecl* closure = argument.getAsType()->getAsCXXRecordDecl())
      body = closure;
  }
  return body;
}

bool is_slot_with_computed_stack(const clang::VarDecl* slot) {
  const auto* guard =
      dyn_cast<clang::ClassTemplateSpecializationDecl>(slot->getType()->getAsCXXRecordDecl());
  return guard != nullptr &&
         guard->getTemplateArgs()[0].getKind() == clang::TemplateArgument::Type &&
         holds_computed_stack(guard->getTemplateArgs()[0].getAsType());
}

void note_obstacle(CallGraph::Function& function, const std::string& obstacle) {
  if (function.obstacle.empty()) function.obstacle = obstacle;
}

class ExportFinder : public AstVisitor {
 public:
  ExportFinder() { ShouldVisitTemplateInstantiations = true; }

  bool TraverseStmt(const clang::Stmt* /*statement*/) override { return true; }
  bool VisitFunctionDecl(const clang::FunctionDecl* function) override {
    if (function->doesThisDeclarationHaveABody() && !function->isDependentContext() &&
        is_users_function(*function) && function->isExternallyVisible())
      functions.push_back(function);
    return true;
  }

  std::vector<const clang::FunctionDecl*> functions;
};

}  // namespace

std::size_t CallReader::add(const clang::FunctionDecl& function) {
  const std::size_t index = graph_.functions.size();
  const auto [known, is_new] = indices_.try_emplace(function.getCanonicalDecl(), index);
  if (!is_new) return known->second;
  graph_.functions.emplace_back();

  const clang::FunctionDecl* definition = function.getDefinition();
  CallGraph::Function read;
  read.is_defined = definition != nullptr;
  if (!read.is_defined || is_users_function(*definition)) {
    read.name = instance_name(read.is_defined ? *definition : function);
    if (function.isExternallyVisible()) {
      read.symbol = clang::ASTNameGenerator(function.getASTContext()).getName(&function);
      read.identifier = restore_declared_names(function.getNameAsString());
      read.is_weak = function.isWeak();
    }
    if (read.is_defined) read.place = get_source_location(*definition);
  }
  if (read.is_defined) read_plain(*definition, read);
  graph_.functions[index] = std::move(read);
  return index;
}

void CallReader::read_call(const clang::CallExpr& call, std::uint64_t offset,
                           CallGraph::Function& into) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  if (callee == nullptr) return note_obstacle(into, "a call through a function pointer");
  if (is_virtual(call))
    return note_obstacle(into, "a virtual call of '" + instance_name(*callee) + "'");
  if (is_in_abi(callee, "enter")) return read_machine(call, into);
  into.calls.push_back({offset, add(*callee)});
}

// Without a frame of the tool's making, only the runtime pushes anything, and before its calls.
void CallReader::read_plain(const clang::FunctionDecl& definition, CallGraph::Function& into) {
  std::uint64_t pushed = 0;
  std::function<void(const clang::FunctionDecl&)> read;
  const auto visit = [&](const clang::Stmt& node) {
    if (const auto* construction = find_lowered_construction(node)) {
      into.calls.push_back({0, add(*construction->getConstructor())});
    } else if (const auto* made = dyn_cast<clang::CXXConstructExpr>(&node)) {
      const clang::FunctionDecl* constructor = made->getConstructor()->getDefinition();
      if (constructor != nullptr && llvm::any_of(made->arguments(), is_continuation))
        read(*constructor);
    }
    const auto* call = dyn_cast<clang::CallExpr>(&node);
    if (call == nullptr) return true;
    if (!is_push(*call)) {
      if (llvm::any_of(call->arguments(), passes_continuation)) read_call(*call, 0, into);
    } else if (const auto size =
                   call->getArg(1)->getIntegerConstantExpr(definition.getASTContext())) {
      pushed += size->getZExtValue();
    } else {
      note_obstacle(into, "the runtime pushes a size that is known only at run time");
    }
    return true;
  };
  read = [&](const clang::FunctionDecl& function) {
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function)) {
      for (const clang::CXXCtorInitializer* each : constructor->inits())
        for_each_evaluated(each->getInit(), visit);
    }
    for_each_evaluated(function.getBody(), visit);
  };
  read(definition);
  into.size += pushed;
  for (CallGraph::Call& call : into.calls) call.offset += pushed;
}

void CallReader::read_machine(const clang::CallExpr& entry, CallGraph::Function& into) {
  const FrameLayout layout(entry);
  into.size = std::max({into.size, layout.size, layout.entry_capacity});
  if (llvm::any_of(layout.slots, is_slot_with_computed_stack))
    note_obstacle(into, "a frame holds a StaticStack<>, whose size is not known yet");
  // A tail call names no scope: its callee takes the frame's place.
  const auto get_offset = [&](const clang::Expr& continuation) {
    const std::optional<std::uint64_t> end = layout.end_of(get_continuation_source(continuation));
    return end ? *end + layout.reserved : 0;
  };
  for_each_evaluated(layout.body->getBody(), [&](const clang::Stmt& node) {
    if (const auto* construction = find_lowered_construction(node))
      into.calls.push_back(
          {get_offset(*construction->getArg(0)), add(*construction->getConstructor())});
    const auto* call = dyn_cast<clang::CallExpr>(&node);
    if (call == nullptr) return true;
    const auto continuation = llvm::find_if(call->arguments(), passes_continuation);
    if (continuation != call->arguments().end()) read_call(*call, get_offset(**continuation), into);
    return true;
  });
}

void CallReader::add_unit(const clang::ASTContext& context) {
  for (const clang::FunctionDecl* demand : stack_demands(context)) {
    const clang::TemplateArgumentList& arguments = *demand->getTemplateSpecializationArgs();
    const auto number = [&](unsigned index) {
      return arguments[index].getAsIntegral().getZExtValue();
    };
    const clang::Decl* body = written_body(arguments[3].getAsType());
    constexpr std::uint64_t check_of_sequence = 2;
    const bool is_sequence = number(1) == check_of_sequence;
    graph_.starts.push_back({get_source_location(body != nullptr ? *body : *demand),
                             is_sequence ? 0 : number(1),
                             number(0),
                             is_sequence,
                             {number(2), add(*demand)}});
  }
  ExportFinder finder;
  finder.TraverseAST(context);
  for (const clang::FunctionDecl* function : finder.functions) add(*function);
}

}  // namespace fermata
