// Braced lists whose elements are built one by one at their final address.
#include "diagnostics/table.h"
#include "lower/expr_builder.h"
#include "lower/function_names.h"

namespace fermata {
namespace {

// The subobjects of an aggregate in braces or in parentheses.
struct InitializerList {
  explicit InitializerList(const clang::Expr& initializer) : type(initializer.getType()) {
    if (const auto* braced = dyn_cast<clang::InitListExpr>(&initializer)) {
      llvm::append_range(elements, braced->inits());
      is_elementwise = !braced->isTransparent() && !braced->isStringLiteralInit();
      has_filler = braced->hasArrayFiller();
    } else {
      const auto& parenthesized = cast<clang::CXXParenListInitExpr>(initializer);
      llvm::append_range(elements, parenthesized.getInitExprs());
      has_filler = parenthesized.getArrayFiller() != nullptr;
    }
  }

  clang::QualType type;
  Exprs elements;
  bool is_elementwise = true;
  bool has_filler = false;
};

// No reference can bind to a field that is less aligned than its type.
bool is_packed(const clang::FieldDecl& field) {
  return field.hasAttr<clang::PackedAttr>() || field.getParent()->hasAttr<clang::PackedAttr>() ||
         field.getParent()->hasAttr<clang::MaxFieldAlignmentAttr>();
}

Member element_member(const ExprNode& operand, std::size_t index, clang::QualType type) {
  Member member;
  member.after = "[" + std::to_string(index) + "]";
  member.operand = static_cast<int>(index);
  member.is_element = true;
  member.is_array = operand.is_array || (!type.isNull() && type->isArrayType());
  if (!type.isNull() && type->isScalarType()) member.kind = Member::Kind::scalar;
  if (!type.isNull()) member.has_destructor = type.isDestructedType() != clang::QualType::DK_none;
  return member;
}

// Lists the subobjects of one aggregate type, where braces were left out too.
class MemberLister {
 public:
  MemberLister(Context& context, const Exprs& operands, TokenIndex origin)
      : context_(context), operands_(operands), origin_(origin) {}

  bool add_all(const InitializerList& list, const Member& whole) {
    if (!list.is_elementwise) return false;
    if (list.type->isArrayType()) return add_elements(list, whole);
    const clang::CXXRecordDecl* record = list.type->getAsCXXRecordDecl();
    if (record == nullptr || record->isUnion()) return false;
    unsigned next = 0;
    for (const clang::CXXBaseSpecifier& base : record->bases()) {
      const auto name = context_.spelling.type(base.getType());
      if (!name || base.getType()->getAsCXXRecordDecl()->isEmpty()) return false;
      Member member = whole;
      member.before = abi("unconst(static_cast<const ") + *name + "&>(" + whole.before;
      member.after = whole.after + "))";
      if (!add(list.elements[next++], member, whole, base.getType())) return false;
    }
    for (const clang::FieldDecl* field : record->fields()) {
      if (field->isUnnamedBitField()) continue;
      const clang::QualType type = field->getType();
      if (type->isReferenceType() || field->isAnonymousStructOrUnion() ||
          next >= list.elements.size() || field->hasAttr<clang::NoUniqueAddressAttr>() ||
          is_packed(*field) || (field->isBitField() && type.isConstQualified())) {
        return false;
      }
      Member member = whole;
      (field->isBitField() ? member.bit_field : member.after) += "." + field->getNameAsString();
      if (!add(list.elements[next++], member, whole, type)) return false;
    }
    return true;
  }

  std::vector<Member> members;
  bool uses_member_initializers = false;

 private:
  bool add_elements(const InitializerList& list, const Member& whole) {
    const clang::ConstantArrayType* array = context_.ast.getAsConstantArrayType(list.type);
    for (unsigned i = 0; i < list.elements.size(); ++i) {
      Member member = whole;
      member.after += "[" + std::to_string(i) + "]";
      member.is_element = true;
      if (!add(list.elements[i], member, whole, array->getElementType())) return false;
    }
    if (list.elements.size() < array->getZExtSize()) {
      members.push_back(whole);
      members.back().kind = Member::Kind::remaining_elements;
      members.back().first_element = static_cast<unsigned>(list.elements.size());
    }
    return true;
  }

  bool add(const clang::Expr* init, Member member, const Member& whole, clang::QualType type) {
    if (const auto* nested = dyn_cast<clang::InitListExpr>(init);
        nested != nullptr && is_elided(*nested)) {
      return add_all(InitializerList(*nested), member);
    }
    member.is_array = type->isArrayType();
    member.has_destructor = type.isDestructedType() != clang::QualType::DK_none;
    if (type->isScalarType())
      member.kind = member.bit_field.empty() ? Member::Kind::scalar : Member::Kind::bit_field;
    if (next_operand_ < operands_.size() && operands_[next_operand_] == init) {
      member.operand = static_cast<int>(next_operand_++);
    } else if (const auto* preset = dyn_cast<clang::CXXDefaultInitExpr>(init)) {
      Respeller respeller = make_respeller(context_, origin_);
      respeller.object = self_marker;
      const auto text = respeller.spell(*preset->getExpr());
      if (!text) return false;
      uses_member_initializers = true;
      member.initializer = *text;
      member.form = text->front() == '{' ? Form::braces : Form::expression;
      member.self_before = whole.before;
      member.self_after = whole.after;
    } else {
      member.initializer = "{}";
    }
    members.push_back(std::move(member));
    return true;
  }

  Context& context_;
  const Exprs& operands_;
  TokenIndex origin_;
  std::size_t next_operand_ = 0;
};

// Elements by their index, which suits packs and dependent types.
void describe_array(ExprNode& expr, const std::vector<clang::QualType>& element_types) {
  const bool one_type = llvm::all_equal(
      get_types(element_types, [](clang::QualType type) { return type.getCanonicalType(); }));
  for (std::size_t i = 0; i < expr.operands.size(); ++i) {
    expr.members.push_back(
        element_member(expr.operands[i], i, one_type ? element_types[0] : clang::QualType()));
  }
  expr.kind = ExprNode::Kind::aggregate;
}

bool holds_objects(const ExprNode& expr) {
  return llvm::any_of(expr.members, [](const Member& member) {
    return member.kind == Member::Kind::object && member.operand >= 0;
  });
}

std::vector<clang::QualType> get_element_types(const Context& context, const Exprs& arrays) {
  return get_types(arrays, [&](const clang::Expr* array) {
    return context.ast.getAsArrayType(array->getType())->getElementType();
  });
}

}  // namespace

void describe_aggregate(ExprNode& expr, Context& context, const InstantiatedExprs& views) {
  Exprs lists;
  for (const InstantiatedExpr& view : views) lists.push_back(get_aggregate_initializer(*view.core));
  if (llvm::is_contained(lists, nullptr) || expr.has_packs ||
      !InitializerList(*lists[0]).is_elementwise)
    return;

  const auto is_flat_array = [](const clang::Expr* each) {
    const InitializerList list(*each);
    return list.type->isConstantArrayType() && list.is_elementwise &&
           llvm::none_of(list.elements, [](const clang::Expr* element) {
             return isa<clang::InitListExpr>(element) &&
                    is_elided(cast<clang::InitListExpr>(*element));
           });
  };
  if (llvm::all_of(lists, is_flat_array)) {
    describe_array(expr, get_element_types(context, lists));
    const bool filled = llvm::any_of(
        lists, [](const clang::Expr* list) { return InitializerList(*list).has_filler; });
    if (filled) {
      expr.members.emplace_back();
      expr.members.back().kind = Member::Kind::remaining_elements;
      expr.members.back().first_element = static_cast<unsigned>(expr.operands.size());
    }
  } else if (llvm::all_equal(get_types(lists, [](const clang::Expr* list) {
               return list->getType().getCanonicalType();
             }))) {
    Exprs operands = written_operands(*lists[0]);
    llvm::erase_if(operands, [&](const clang::Expr* operand) {
      return context.tokens.is(context.range(*operand).begin, tok::r_brace);
    });
    MemberLister lister(context, operands, expr.origin);
    if (operands.size() != expr.operands.size() || !lister.add_all(InitializerList(*lists[0]), {}))
      return;
    expr.kind = ExprNode::Kind::aggregate;
    expr.members = std::move(lister.members);
    expr.must_build_in_place = lister.uses_member_initializers;
  }
  expr.must_build_in_place = expr.must_build_in_place || holds_objects(expr);
  const auto first_destructed =
      llvm::find_if(expr.members, [](const Member& member) { return member.has_destructor; });
  expr.needs_member_guards =
      expr.members.end() - first_destructed > 1 && context.ast.getLangOpts().CXXExceptions;
}

ExprNode as_list(ExprNode braces, const Context& context, const Exprs& arrays) {
  const std::vector<clang::QualType> element_types = get_element_types(context, arrays);
  if (braces.kind != ExprNode::Kind::aggregate) describe_array(braces, element_types);
  braces.must_build_in_place = holds_objects(braces);
  braces.spill_kind = SpillKind::spill_operands;
  braces.form = Form::braces;
  const std::size_t count = braces.operands.size();
  const bool has_packs = braces.has_packs;

  ExprNode array =
      ExprNode::around(std::move(braces), ExprNode::Kind::temporary, SpillKind::object);
  array.is_array = array.has_temporaries = true;
  array.has_destructor = llvm::any_of(element_types, [](clang::QualType type) {
    return type.isDestructedType() != clang::QualType::DK_none;
  });
  array.extended = llvm::any_of(arrays, [](const clang::Expr* each) {
    const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(each);
    return temporary != nullptr && temporary->getExtendingDecl() != nullptr;
  });
  array.has_extended = array.has_extended || array.extended;
  std::string bound;
  for (const ExprNode& element : array.operands[0].operands)
    bound += element.is_pack ? element.pack_length + " + " : "1 + ";
  if (const auto element = context.spelling.common_type(element_types)) {
    array.type = has_packs ? abi("Elements<") + *element + "[" + bound + "1], 1>"
                           : *element + "[" + std::to_string(count) + "]";
  } else if (has_packs) {
    array.type = concat(abi("Elements<const "), abi("Value<"), abi("Nth<0, "),
                        array.operands[0].operands[0].written_type, ", int>>[", bound, "1], 1>");
  } else if (count > 0 && array.operands[0].operands[0].form == Form::expression) {
    array.is_typed_by_first_element = true;
  } else {
    array.diagnostic = Diagnostic(diag::err_list_element_type_unnamed, element_types[0]);
  }
  if (count == 0) return std::move(array.operands[0]);

  ExprNode list =
      ExprNode::around(std::move(array), ExprNode::Kind::list, SpillKind::spill_operands);
  list.has_destructor = false;
  return list;
}

ExprNode as_list_construction(ExprNode construction, const Context& context,
                              const InstantiatedExprs& views) {
  Exprs arrays;
  for (const InstantiatedExpr& view : views) {
    // An empty pack leaves no list.
    if (!written_operands(*view.core).empty()) arrays.push_back(find_list_array(*view.core));
  }
  if (arrays.empty() || llvm::is_contained(arrays, nullptr)) return construction;
  // A container copies scalars out of the list, and nothing can watch them die.
  const bool trivial = llvm::none_of(
      arrays, [](const clang::Expr* array) { return array->getType().isDestructedType(); });
  if (trivial && construction.has_destructor) return construction;

  ExprNode braces;
  braces.origin = construction.origin;
  braces.has_packs = construction.has_packs;
  braces.spelling.push_back({"{"});
  for (ExprNode::Fragment& piece :
       llvm::drop_begin(construction.spelling, construction.first_argument_piece)) {
    if (!piece.is_default) braces.spelling.push_back(std::move(piece));
  }
  construction.operands.resize(llvm::count_if(
      braces.spelling, [](const ExprNode::Fragment& piece) { return piece.operand >= 0; }));
  braces.operands = std::exchange(construction.operands, {});
  braces.absorb_operands();

  construction.kind = ExprNode::Kind::list_construction;
  construction.spelling = {{construction.class_name}, {{}, 0}};
  construction.operands.push_back(as_list(std::move(braces), context, arrays));
  construction.absorb_operands();
  return construction;
}

}  // namespace fermata
