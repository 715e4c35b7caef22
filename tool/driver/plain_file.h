// --check-plain: finds out whether a file may be compiled without being lowered.
#pragma once

#include "driver/options.h"
#include "driver/translation.h"

namespace fermata {

struct PlainFileCheck {
  bool may_skip_tool = false;           // if not, the reason has been printed
  bool has_preprocessor_error = false;  // such as a missing header
  Paths inputs;
};

// Errors in the file are left to its compiler, which may well accept what Clang does not.
PlainFileCheck check_plain(const Options& options);

}  // namespace fermata
