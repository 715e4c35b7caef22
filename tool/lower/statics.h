// Files that instantiate a header's template differently lower it differently. The names inside its
// body then differ for the linker, and each file would get its own copy of a static local.
#pragma once

#include "lower/context.h"

namespace fermata {

// Whether another file may lower this function in another way.
bool is_header_template(const Context& context);

// Makes all lowerings use the statics of the one that runs first. Gives the declarations that must
// stand before the body, where names are the same in every file.
std::vector<TokenRope> share_statics(Context& context);

}  // namespace fermata
