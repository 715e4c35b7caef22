// Adds the switches that take a resumed body from its top to its label.
#pragma once

#include "ir/coroutine_body.h"

namespace fermata {

// Needs the layout: it tells which declarations are barriers.
void insert_dispatches(CoroutineBody& coroutine);

}  // namespace fermata
