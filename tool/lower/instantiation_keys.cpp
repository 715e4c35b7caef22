#include "lower/instantiation_keys.h"

#include <llvm/ADT/StringExtras.h>

namespace fermata {
namespace {

// The named type parameters that are in scope in the function's body.
std::vector<const clang::TemplateTypeParmDecl*> get_type_parameters(
    const clang::FunctionDecl& function) {
  std::vector<const clang::TemplateParameterList*> lists;
  for (const clang::DeclContext* scope = &function; scope != nullptr;
       scope = scope->getLexicalParent()) {
    lists.push_back(cast<clang::Decl>(scope)->getDescribedTemplateParams());
    if (const auto* outer = dyn_cast<clang::FunctionDecl>(scope)) {
      for (unsigned index = 0; index < outer->getNumTemplateParameterLists(); ++index)
        lists.push_back(outer->getTemplateParameterList(index));
    }
  }
  llvm::erase(lists, nullptr);
  std::vector<const clang::TemplateTypeParmDecl*> parameters;
  for (const clang::TemplateParameterList* list : lists) {
    for (const clang::NamedDecl* parameter : *list) {
      const auto* type = dyn_cast<clang::TemplateTypeParmDecl>(parameter);
      if (type != nullptr && type->getIdentifier() != nullptr && !type->isImplicit())
        parameters.push_back(type);
    }
  }
  return parameters;
}

// Null if the instantiation has no argument at the parameter's depth and index.
const clang::TemplateArgument* find_argument(const clang::FunctionDecl& instantiation,
                                             const clang::TemplateTypeParmDecl& parameter) {
  std::vector<const clang::TemplateArgumentList*> levels;
  for (const clang::DeclContext* scope = &instantiation; scope != nullptr;
       scope = scope->getParent()) {
    const auto* function = dyn_cast<clang::FunctionDecl>(scope);
    const auto* record = dyn_cast<clang::ClassTemplateSpecializationDecl>(scope);
    if (function != nullptr && function->getTemplateSpecializationArgs() != nullptr)
      levels.insert(levels.begin(), function->getTemplateSpecializationArgs());
    if (record != nullptr && !record->isExplicitSpecialization())
      levels.insert(levels.begin(), &record->getTemplateInstantiationArgs());
  }
  const bool exists = parameter.getDepth() < levels.size() &&
                      parameter.getIndex() < levels[parameter.getDepth()]->size();
  return exists ? &levels[parameter.getDepth()]->get(parameter.getIndex()) : nullptr;
}

}  // namespace

std::optional<std::string> spell_type_table(const Context& context, const InstantiatedExprs& views,
                                            const std::vector<clang::QualType>& types) {
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> keys(views.size());
  for (const clang::TemplateTypeParmDecl* parameter : get_type_parameters(context.function)) {
    std::vector<std::string> values;
    for (const InstantiatedExpr& view : views) {
      const clang::TemplateArgument* argument =
          view.instantiation != nullptr ? find_argument(*view.instantiation, *parameter) : nullptr;
      const auto text = argument != nullptr ? context.spelling.argument(*argument) : std::nullopt;
      if (text) values.push_back(abi("Types<") + *text + ">");
    }
    if (values.size() != views.size()) continue;
    columns.push_back(abi("Types<") + parameter->getNameAsString() +
                      (parameter->isParameterPack() ? "...>" : ">"));
    for (const auto& [key, value] : llvm::zip(keys, values)) key.push_back(value);
  }
  const auto spell_key = [](const std::vector<std::string>& key) {
    return abi("Types<") + llvm::join(key, ", ") + ">";
  };

  std::string table = spell_key(columns);
  std::map<std::vector<std::string>, clang::QualType> entries;
  for (const auto& [key, type] : llvm::zip(keys, types)) {
    const clang::QualType canonical = type.isNull() ? type : type.getCanonicalType();
    const auto [entry, is_new] = entries.emplace(key, canonical);
    if (entry->second != canonical) return std::nullopt;
    if (!is_new || type.isNull()) continue;
    const std::optional<std::string> name = context.spelling.type(type);
    if (!name) return std::nullopt;
    table += ", " + spell_key(key) + ", " + *name;
  }
  return table;
}

std::optional<std::string> spell_type_by_instantiation(const Context& context,
                                                       const InstantiatedExprs& views,
                                                       const std::vector<clang::QualType>& types) {
  if (auto common = context.spelling.common_type(types); common || types.empty()) return common;
  const std::optional<std::string> table = spell_type_table(context, views, types);
  return table ? std::optional(abi("Selected<void, ") + *table + ">") : std::nullopt;
}

}  // namespace fermata
