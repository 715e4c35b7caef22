#include "forward.hpp"
int get_id_indirectly(Source& source) { return get_id(source) + 1; }
