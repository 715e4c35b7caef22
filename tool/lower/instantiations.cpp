// Clang keeps no node for an explicit instantiation of a function, so they are found by their
// tokens.
#include "frontend/lowered_name.h"
#include "lower/declarator.h"
#include "lower/function.h"

namespace fermata {
namespace {

struct Instantiation {
  TokenIndex qualified_name = no_token;
  TokenIndex name = no_token;
  TokenIndex name_end = no_token;
  TokenIndex opening = no_token;
};

// Reads `type a::b<c>::name<d>(` from `begin` on.
Instantiation read_name(const Tokens& tokens, TokenIndex begin) {
  Instantiation found;
  int depth = 0;
  for (TokenIndex token = begin; !tokens.is(token, tok::semi, tok::eof);
       token = tokens.skip(token)) {
    depth += tokens.get_angle_depth_change(token);
    if (depth != 0) continue;
    if (tokens.is(token, tok::identifier, tok::kw_operator)) {
      if (!tokens.is(token - 1, tok::coloncolon) || found.name == no_token)
        found.qualified_name = token;
      found.name = token;
      if (tokens.is(token, tok::kw_operator)) ++token;
      found.name_end = tokens.skip(token);
    } else if (tokens.is(token, tok::l_paren) && !tokens.is(token - 1, tok::kw_decltype)) {
      found.opening = token;
      break;
    }
  }
  return found;
}

// Gives each parameter that the lowered function takes by reference its `&&`.
void declare_in_place_parameters(const Tokens& tokens, TokenRange list,
                                 const clang::FunctionDecl& function,
                                 const SuspendAnalysis& analysis, Edits& edits) {
  TokenIndex token = list.begin;
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    const TokenIndex begin = token;
    for (int depth = 0; token < list.end && (depth != 0 || !tokens.is(token, tok::comma));
         token = tokens.skip(token)) {
      depth += tokens.get_angle_depth_change(token);
    }
    if (analysis.is_passed_in_place(*parameter)) {
      edits.insert_before(begin, abi("InPlaceParameter<void("));
      edits.insert_after(token - 1, ")>");
    }
    ++token;
  }
}

}  // namespace

void lower_explicit_instantiations(const ParsedUnit& unit, const SuspendAnalysis& analysis,
                                   Edits& edits) {
  const Tokens& tokens = unit.tokens;
  std::map<std::string, std::string> suspend_names;  // with their lowered names
  std::set<clang::SourceLocation> plain_locations;
  std::map<clang::SourceLocation, const clang::FunctionDecl*> instantiated_at;
  for (const clang::FunctionDecl* function : analysis.explicit_instantiations()) {
    if (SuspendAnalysis::is_declared_suspend(*function)) {
      suspend_names.emplace(function->getNameAsString(), get_lowered_name(*function));
      instantiated_at.emplace(function->getPointOfInstantiation(), function);
    } else {
      plain_locations.insert(function->getPointOfInstantiation());
    }
  }
  if (suspend_names.empty()) return;

  for (TokenIndex token = 1; token < tokens.size(); ++token) {
    if (!tokens.is(token, tok::kw_template) || tokens.is(token + 1, tok::less) ||
        !tokens.is(token - 1, tok::semi, tok::l_brace, tok::r_brace, tok::kw_extern)) {
      continue;
    }
    const Instantiation found = read_name(tokens, token + 1);
    if (found.opening == no_token || found.name == no_token) continue;
    std::string name = tokens.text({found.name, found.name_end});
    llvm::erase(name, ' ');
    if (suspend_names.count(name) == 0 || plain_locations.count(tokens.location(found.name)) != 0 ||
        unit.context.getSourceManager().isInSystemHeader(tokens.location(token))) {
      continue;
    }
    TokenRange result{token + 1, found.qualified_name};
    TokenIndex end = found.opening;
    for (; !tokens.is(end, tok::semi); end = tokens.skip(end)) {
      if (tokens.is(end, tok::arrow)) result.begin = end + 1;
    }
    if (result.begin != token + 1) result.end = end;
    bool deduced = false;
    for (TokenIndex each = result.begin; each < result.end; ++each)
      deduced = deduced || tokens.is(each, tok::kw_auto);
    edits.replace(result, deduced ? "auto " : concat(abi("Step<"), result, "> "));

    edits.replace({found.name, found.name_end}, suspend_names[name]);

    const TokenRange parameters{found.opening + 1, tokens.partner(found.opening)};
    const bool none = parameters.empty() || tokens.text(parameters) == "void";
    edits.insert_after(found.opening, abi(none ? "Call" : "Call, "));
    if (none) edits.remove(parameters);
    if (const auto function = instantiated_at.find(tokens.location(found.name));
        function != instantiated_at.end()) {
      declare_in_place_parameters(tokens, parameters, *function->second, analysis, edits);
    }
  }
}

}  // namespace fermata
