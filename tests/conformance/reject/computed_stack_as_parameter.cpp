// No argument could have the type of this parameter.
#include <fermata/continuation.hpp>

void start(fermata::StaticStack<>& stack);  // error
