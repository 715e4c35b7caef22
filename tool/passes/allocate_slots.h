// Decides what lives across each suspension point, and so where every variable is kept.
#pragma once

#include "ir/coroutine_body.h"

namespace fermata {

void allocate_slots(CoroutineBody& coroutine);

// Gives each node the range of the labels inside it.
void number_nodes(Nodes& nodes, Label& last_label_before);

}  // namespace fermata
