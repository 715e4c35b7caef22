#include "inspect/measure.h"

#include <llvm/ADT/StringExtras.h>

#include "diagnostics/table.h"
#include "frontend/callee.h"
#include "frontend/llvm_versions.h"
#include "inspect/call_reader.h"
#include "inspect/stack_bounds.h"

namespace fermata {
namespace {

using ReportsByOffset = std::map<unsigned, std::size_t>;

ReportsByOffset remove_marks(std::string& generated) {
  ReportsByOffset reports;
  std::string text;
  for (llvm::StringRef rest = generated; !rest.empty();) {
    const auto [before, marked] = rest.split(body_mark);
    text += before;
    rest = marked;
    std::size_t index = 0;
    if (llvm::StringRef behind = marked;
        !behind.consumeInteger(10, index) && behind.consume_front(body_mark)) {
      reports[static_cast<unsigned>(text.size())] = index;
      rest = behind;
    } else if (before.end() != generated.data() + generated.size()) {
      text += body_mark;  // the user's own bytes
    }
  }
  generated = std::move(text);
  return reports;
}

struct Body {
  const clang::FunctionDecl* function;
  std::size_t report;
};

// Finds the patterns and instantiations of the marked bodies.
class BodyFinder : public AstVisitor {
 public:
  BodyFinder(const clang::SourceManager& sources, const ReportsByOffset& reports)
      : sources_(sources), reports_(reports) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(const clang::Decl* decl) override {
    const auto* function = dyn_cast_or_null<clang::FunctionDecl>(decl);
    if (function != nullptr && function->doesThisDeclarationHaveABody() &&
        function->getBody() != nullptr) {
      if (!seen_.insert(function).second) return true;
      const auto [file, offset] =
          sources_.getDecomposedExpansionLoc(function->getBody()->getBeginLoc());
      const auto found = reports_.find(offset);
      if (file == sources_.getMainFileID() && found != reports_.end())
        bodies.push_back({function, found->second});
    }
    return AstVisitor::TraverseDecl(decl);
  }

  bool TraverseStmt(const clang::Stmt* statement) override {
    const auto* lambda = dyn_cast_or_null<clang::LambdaExpr>(statement);
    if (lambda == nullptr) return AstVisitor::TraverseStmt(statement);
    for (const clang::Expr* capture : lambda->capture_inits()) TraverseStmt(capture);
    if (const clang::Decl* generic = lambda->getDependentCallOperator())
      return TraverseDecl(generic);
    return TraverseDecl(lambda->getCallOperator());
  }

  std::vector<Body> bodies;

 private:
  const clang::SourceManager& sources_;
  const ReportsByOffset& reports_;
  llvm::DenseSet<const clang::FunctionDecl*> seen_;
};

clang::SourceLocation beginning(const clang::FunctionDecl& function) {
  if (is_lambda(&function)) return cast<clang::CXXMethodDecl>(function).getParent()->getLocation();
  const clang::FunctionTemplateDecl* generic = function.getDescribedFunctionTemplate();
  return generic != nullptr && function.getNumTemplateParameterLists() == 0 &&
                 generic->getBeginLoc().isValid()
             ? generic->getBeginLoc()
             : function.getOuterLocStart();
}

// The generated lines between two places, without #line and the indentation of the first.
std::vector<CodeLine> lines_between(const clang::SourceManager& sources,
                                    clang::SourceLocation begin, clang::SourceLocation end) {
  begin = sources.getExpansionLoc(begin);
  const char* const first = sources.getCharacterData(begin);
  const llvm::StringRef text(first, sources.getCharacterData(sources.getExpansionLoc(end)) - first);
  const llvm::StringRef before =
      sources.getBufferData(sources.getMainFileID()).take_front(sources.getFileOffset(begin));
  const llvm::StringRef indentation =
      before.substr(before.rfind('\n') + 1).take_while(llvm::isSpace);
  const llvm::StringRef file = sources.getPresumedLoc(begin).getFilename();
  std::vector<CodeLine> lines;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.starts_with("#line ")) continue;
    const clang::PresumedLoc place =
        sources.getPresumedLoc(begin.getLocWithOffset(static_cast<int>(line.data() - first)));
    line.consume_front(indentation);
    lines.push_back({line.str(), place.getFilename() == file ? place.getLine() : 0});
  }
  return lines;
}

void add_text(const clang::FunctionDecl& function, FunctionReport& report) {
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  const clang::Stmt& body = *function.getBody();
  report.code = lines_between(sources, beginning(function), body.getEndLoc().getLocWithOffset(1));
  std::vector<llvm::StringRef> parts;
  const std::vector<CodeLine> head =
      lines_between(sources, beginning(function), body.getBeginLoc());
  parts.reserve(head.size());
  for (const CodeLine& line : head) parts.push_back(llvm::StringRef(line.text).trim());
  report.signature = llvm::StringRef(llvm::join(parts, " ")).trim().str();
}

void complete(const clang::ASTContext& context, const ReportsByOffset& offsets, Report& report) {
  BodyFinder finder(context.getSourceManager(), offsets);
  finder.TraverseAST(context);
  CallGraph graph;
  CallReader reader(graph);
  StackBounds bounds(graph);
  for (const auto& [function, index] : finder.bodies) {
    FunctionReport& entry = report[index];
    if (entry.code.empty()) add_text(*function, entry);
    if (function->isDependentContext()) continue;
    Instance instance;
    instance.name = instance_name(*function);
    if (const clang::CallExpr* entry_call = machine_entry(*function))
      describe_frame(*entry_call, entry, instance);
    instance.stack = bounds.with_names(bounds.of({0, reader.add(*function)}));
    entry.instances.push_back(std::move(instance));
  }
}

bool parse_generated(const ParseRequest& request,
                     llvm::function_ref<void(const clang::ASTContext&)> read) {
  const UseUnit use = [&](const ParsedUnit& unit) {
    if (!unit.reporter.failed()) read(unit.context);
  };
  return parse(request, Diagnostics::printed, use);
}

}  // namespace

bool measure(ParseRequest request, std::string& generated, Report& report) {
  const ReportsByOffset offsets = remove_marks(generated);
  if (offsets.empty()) return true;
  request.replacement = generated;
  return parse_generated(
      request, [&](const clang::ASTContext& context) { complete(context, offsets, report); });
}

bool read_call_graph(const ParseRequest& request, CallGraph& graph) {
  return parse_generated(
      request, [&](const clang::ASTContext& context) { CallReader(graph).add_unit(context); });
}

std::optional<std::uint64_t> frame_limit(const ParsedUnit& unit) {
  const std::optional<std::string> text = unit.tokens.macro_text("FERMATA_MAX_FRAME");
  std::uint64_t limit = 0;
  if (!text) return std::nullopt;
  if (llvm::StringRef(*text).getAsInteger(10, limit)) {
    unit.reporter.report({}, diag::err_invalid_max_frame, *text);
  }
  return limit;
}

void check_frame_sizes(const ParsedUnit& unit, const Report& report, std::uint64_t limit) {
  constexpr std::size_t most_blamed = 5;
  for (const FunctionReport& function : report) {
    const clang::SourceLocation where = unit.tokens.location(function.origin);
    for (const Instance& instance : function.instances) {
      if (instance.frame_size <= limit) continue;
      unit.reporter.report(where, diag::err_frame_too_large, instance.name, instance.frame_size,
                           limit);
      std::vector<FrameItem> items = instance.items;
      llvm::erase_if(items,
                     [](const FrameItem& item) { return llvm::StringRef(item.kind) == "control"; });
      llvm::sort(items, [](const FrameItem& left, const FrameItem& right) {
        return std::tie(right.size, left.offset) < std::tie(left.size, right.offset);
      });
      for (const FrameItem& item : llvm::ArrayRef(items).take_front(most_blamed)) {
        unit.reporter.report(where, diag::note_frame_slot, item.spill.name, item.spill.line,
                             item.size, item.spill.why);
      }
    }
  }
}

}  // namespace fermata
