#include "lower/function.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/PrettyStackTrace.h>

#include "check/check.h"
#include "diagnostics/table.h"
#include "frontend/lowered_name.h"
#include "frontend/walk.h"
#include "lower/abi_tags.h"
#include "lower/body.h"
#include "lower/inlining_plan.h"
#include "lower/report_builder.h"
#include "lower/using_declarations.h"

namespace fermata {
namespace {

// The declaration that is kept is not virtual, so it seems to hide the base class's other
// overloads.
bool overrides_one_of_several(const clang::FunctionDecl& function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  return method != nullptr &&
         llvm::any_of(method->overridden_methods(), [](const clang::CXXMethodDecl* base) {
           return !base->getParent()->lookup(base->getDeclName()).isSingleResult() ||
                  overrides_one_of_several(*base);
         });
}

class UnitLowerer {
 public:
  UnitLowerer(const ParsedUnit& unit, const SuspendAnalysis& analysis, bool explains, IrDump& dump)
      : dump_(dump),
        unit_(unit),
        tokens_(unit.tokens),
        analysis_(analysis),
        explains_(explains),
        inlining_plan_(unit.tokens, analysis) {}

  LoweredUnit lower() {
    std::vector<WrittenFunction> functions = analysis_.functions();
    // The others may hold more errors, which the same run should show.
    llvm::erase_if(functions, [](const WrittenFunction& function) {
      return diagnose_unsupported_declaration(function) != nullptr;
    });
    std::sort(functions.begin(), functions.end(),
              [this](const WrittenFunction& left, const WrittenFunction& right) {
                return tokens_.index(left.decl->getLocation()) <
                       tokens_.index(right.decl->getLocation());
              });
    if (!functions.empty()) prefix_ = tokens_.unused_prefix();
    result_.edits.namespaces_are_hidden = analysis_.hides_namespaces();
    for (const WrappedName& wrapped : analysis_.get_wrapped_names()) {
      result_.edits.replace(TokenRange::single(tokens_.index(wrapped.name->getLocation())),
                            get_lowered_name(*wrapped.name->getDecl()->getAsFunction()));
    }
    for (const WrittenFunction& function : functions) lower(function);
    require_complete_group();
    for (const clang::Decl* decl : analysis_.get_marked_declarations()) {
      const TokenIndex begin = tokens_.with_leading_attributes(tokens_.index(decl->getBeginLoc()));
      remove_attributes(tokens_, {begin, tokens_.index(decl->getLocation())},
                        {"no_suspend", "blocking"}, result_.edits);
    }
    add_deleted_overloads();
    lower_using_declarations(unit_, analysis_, competing_overloads_, result_.edits);
    add_abi_tags(unit_, analysis_, result_.edits);
    lower_explicit_instantiations(unit_, analysis_, result_.edits);
    return std::move(result_);
  }

 private:
  // Names differ from those of the lowered functions around this one, so that none is shadowed.
  std::string prefix_at(TokenIndex token) {
    while (!open_bodies_.empty() && open_bodies_.back() <= token) open_bodies_.pop_back();
    return prefix_ + (open_bodies_.empty() ? "" : std::to_string(open_bodies_.size() + 1)) + "_";
  }

  // For a `[*this]`, Clang makes the lambdas around it, and so ours, copy the object too, unless
  // they have captured `this` before.
  void capture_this_first(const clang::FunctionDecl& function) {
    const Wrapping around{"(static_cast<void>(this), ", ")"};
    Walk walk;
    walk.on_statement = [&](const clang::Stmt& statement) {
      const auto* lambda = dyn_cast<clang::LambdaExpr>(&statement);
      const auto copies_this = [](const clang::LambdaCapture& capture) {
        return capture.getCaptureKind() == clang::LCK_StarThis;
      };
      if (lambda == nullptr || llvm::none_of(lambda->captures(), copies_this)) return true;
      if (analysis_.lambda_ever_suspends(*lambda->getLambdaClass())) {
        copies_of_this_[lambda] = around;
      } else {
        result_.edits.insert_before(tokens_.index(lambda->getBeginLoc()), around.before);
        result_.edits.insert_after(tokens_.index(lambda->getEndLoc()), around.after);
      }
      return true;
    };
    walk.over(function.getBody());
  }

  void record(const Context& context, const Signature& signature, LoweredBody& body) {
    add_to_frame_table(context, result_.frame_table);
    if (!explains_) return;
    body.code =
        concat(TokenRope::literal(body_mark + std::to_string(result_.report.size()) + body_mark),
               body.code);
    result_.report.push_back(explain(context, signature.whole(), body.form));
  }

  void add_deleted_overloads() {
    for (const clang::FunctionDecl* plain : llvm::SetVector<const clang::FunctionDecl*>(
             competing_overloads_.begin(), competing_overloads_.end())) {
      const Signature signature(unit_, analysis_, {plain, nullptr}, prefix_ + "_", nullptr);
      if (signature.is_followed_by_declarator()) {
        unit_.reporter.report(plain->getLocation(), diag::err_shared_declaration, plain);
      }
      result_.edits.insert_before(
          signature.whole().begin,
          concat(signature.spell_deleted_overload(), TokenRope::line(0, signature.whole().begin)));
    }
  }

  void require_complete_group() {
    if (previous_ == nullptr) return;
    unit_.reporter.report(tokens_.location(previous_->whole().end - 1),
                          diag::err_shared_declaration, &previous_->get_function());
    previous_ = nullptr;
  }

  void lower(const WrittenFunction& written) {
    const clang::FunctionDecl& function = *written.decl;
    const llvm::PrettyStackTraceFormat crash_note("lowering %s",
                                                  function.getNameAsString().c_str());
    const TokenIndex name = tokens_.index(function.getLocation());
    if (previous_ != nullptr && function.getInnerLocStart() != previous_start_)
      require_complete_group();
    const std::string prefix = prefix_at(name);
    auto signature =
        std::make_unique<Signature>(unit_, analysis_, written, prefix, previous_.get());
    previous_ = nullptr;

    LoweredBody body;
    if (!signature->body().empty()) {
      if (open_bodies_.empty()) capture_this_first(function);
      // The original of a copy must not get the edits.
      const bool is_copy = written.is_inferred ||
                           (written.lambda != nullptr &&
                            analysis_.keeps_original_lambda(*written.lambda->getLambdaClass()));
      const auto copy_edits = std::make_shared<Edits>();
      Context context(unit_, analysis_, function, is_copy ? *copy_edits : result_.edits,
                      declared_types_, prefix);
      if (written.is_inferred)
        context.coroutine.callee_capacity = inlining_plan_.get_callee_capacity(function);
      body = lower_body(context, *signature, open_bodies_.empty(), dump_);
      if (is_copy) body.code = TokenRope::with_edits(copy_edits, body.code);
      llvm::append_range(competing_overloads_, context.competing_overloads);
      result_.uses_source_location =
          result_.uses_source_location || !context.source_locations.empty();
      if (!unit_.reporter.failed()) record(context, *signature, body);
      open_bodies_.push_back(signature->body().end);
    }
    if (written.lambda != nullptr) {
      const Wrapping around = copies_of_this_.lookup(written.lambda);
      return signature->edit_lambda(result_.edits, body.code, body.recursive_result_type, around);
    }
    TokenRope query;
    if (isa<clang::CXXConstructorDecl>(function) && function.isFirstDecl() &&
        !function.isOutOfLine())
      query =
          concat(signature->spell_parameter_query(), TokenRope::line(0, signature->whole().begin));
    result_.edits.replace(
        signature->whole(),
        concat(query, written.is_inferred ? spell_original_and_copy(*signature, body)
                                          : declarations(function, *signature, body, prefix)));
    if (signature->is_followed_by_declarator()) {
      previous_ = std::move(signature);
      previous_start_ = function.getInnerLocStart();
    }
  }

  TokenRope spell_original_and_copy(const Signature& signature, const LoweredBody& body) {
    const clang::SourceLocation location = signature.get_function().getLocation();
    if (unit_.context.getSourceManager().isInSystemHeader(location)) edits_system_header_ = true;
    const bool is_inlined =
        !signature.body().empty() && inlining_plan_.is_always_inlined(signature.get_function());
    return concat(signature.whole(), TokenRope::line(0, signature.whole().begin),
                  signature.lowered(is_inlined),
                  signature.body().empty() ? ";" : concat(" ", body.code));
  }

  TokenRope declarations(const clang::FunctionDecl& function, const Signature& signature,
                         const LoweredBody& body, const std::string& prefix) {
    const TokenRope next_line = TokenRope::line(0, signature.whole().begin);
    const bool defined = !signature.body().empty();
    TokenRope lowered = concat(signature.lowered(), defined ? concat(" ", body.code) : ";");
    if (function.isInExternCContext() &&
        function.getLexicalDeclContext()->getRedeclContext()->isFileContext()) {
      lowered =
          concat(TokenRope::literal("extern \"C++\" { "), lowered, " }");  // it returns a C++ type
    }
    if (function.isMain())
      return defined ? concat(lowered, next_line, real_main(function, prefix)) : lowered;

    const bool is_friend = function.getFriendObjectKind() != clang::Decl::FOK_None;
    const bool is_definition_elsewhere =
        !is_friend && (function.getQualifier() || function.isFunctionTemplateSpecialization());
    const bool adds_defaults =
        llvm::any_of(function.parameters(), [](const clang::ParmVarDecl* each) {
          return each->hasDefaultArg() && !each->hasInheritedDefaultArg();
        });
    const bool deduced = signature.result().is_deduced();
    if (defined && deduced) {
      const bool spelled = !body.result_type.empty();
      const TokenRope type =
          spelled ? body.result_type
                  : concat(abi("Declared<decltype("), signature.forwarding_call(), ")>");
      const TokenRope kept_body =
          concat(" ", braced_body(concat(" return ", abi("never<"), type, ">(); ")));
      if (spelled) return concat(signature.kept(true), kept_body, next_line, lowered);
      // A template may call another of its own instantiations.
      const bool declares_first = function.isTemplated() &&
                                  !function.getLexicalDeclContext()->isRecord() &&
                                  !is_definition_elsewhere;
      return concat(declares_first ? concat(signature.kept(false), ";", next_line) : TokenRope(),
                    lowered, next_line, signature.kept(true, !declares_first), kept_body);
    }
    // Compilers want a definition for these, though nothing calls it.
    const bool needs_body =
        defined && (is_friend || (is_definition_elsewhere && adds_defaults) ||
                    (!function.isExternallyVisible() && !is_definition_elsewhere &&
                     !isa<clang::CXXMethodDecl>(function)));
    if (needs_body)
      return concat(signature.kept(true), " { ", abi("fatal(\"\"); }"), next_line, lowered);
    const bool repeats = defined && !function.isFirstDecl() && !adds_defaults &&
                         !function.getPreviousDecl()->isLocalExternDecl() &&
                         function.getPreviousDecl()->getFriendObjectKind() == clang::Decl::FOK_None;
    if (is_definition_elsewhere || repeats) return lowered;
    if (overrides_one_of_several(function)) {
      return concat("FERMATA_BEGIN_QUIET ", signature.kept(false), "; FERMATA_END_QUIET", next_line,
                    lowered);
    }
    return concat(signature.kept(false), ";", next_line, lowered);
  }

  TokenRope real_main(const clang::FunctionDecl& function, const std::string& prefix) {
    // At the top of the output, the runtime would include a system header before its edited text.
    const bool has_runtime = llvm::any_of(tokens_.inclusions(), [](const Inclusion& inclusion) {
      return inclusion.spelled_name == run_blocking_header;
    });
    result_.needs_run_blocking = !edits_system_header_;
    const TokenRope include =
        edits_system_header_ && !has_runtime
            ? TokenRope::literal(std::string("\n#include <") + run_blocking_header + ">\n")
            : TokenRope();
    std::vector<TokenRope> parameters;
    std::string arguments = prefix + "caller";
    for (const auto& [index, parameter] : llvm::enumerate(function.parameters())) {
      const std::string name = prefix + std::to_string(index);
      parameters.emplace_back(parameter->getType().getCanonicalType().getAsString() + " " + name);
      arguments += ", " + name;
    }
    return concat(include, "int main(", join(parameters), ") { return fermata::detail::run_main(",
                  abi("Lambda{{}, [=]("), abi("Call "), prefix, "caller) { return ",
                  get_lowered_name(function), "(", arguments, "); }}); }");
  }

  IrDump& dump_;
  const ParsedUnit& unit_;
  const Tokens& tokens_;
  const SuspendAnalysis& analysis_;
  bool explains_;
  InliningPlan inlining_plan_;
  LoweredUnit result_;
  std::string prefix_;
  DeclaredTypes declared_types_;
  bool edits_system_header_ = false;
  std::vector<const clang::FunctionDecl*> competing_overloads_;
  llvm::DenseMap<const clang::LambdaExpr*, Wrapping> copies_of_this_;
  std::vector<TokenIndex> open_bodies_;  // where each ends
  std::unique_ptr<Signature> previous_;  // of a declaration that continues after a comma
  clang::SourceLocation previous_start_;
};

}  // namespace

LoweredUnit lower_unit(const ParsedUnit& unit, const SuspendAnalysis& analysis, bool explains,
                       IrDump& dump) {
  return UnitLowerer(unit, analysis, explains, dump).lower();
}

}  // namespace fermata
