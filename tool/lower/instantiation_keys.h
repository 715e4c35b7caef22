// Names a type that differs between the instantiations of a template, by a table whose keys are
// their template arguments.
#pragma once

#include "lower/context.h"

namespace fermata {

// `types[i]` belongs to `views[i]`; a null one has no entry. Returns the key and the entries, as
// the last arguments of abi::Selected. Empty if the arguments that have names do not decide the
// type.
std::optional<std::string> spell_type_table(const Context& context, const InstantiatedExprs& views,
                                            const std::vector<clang::QualType>& types);

// The one name of `types`, or else a selection from such a table.
std::optional<std::string> spell_type_by_instantiation(const Context& context,
                                                       const InstantiatedExprs& views,
                                                       const std::vector<clang::QualType>& types);

}  // namespace fermata
