// The files that the tool locates from its own path.
#pragma once

#include <string>

namespace fermata {

std::string get_executable_path();

// The absolute path of the directory whose `include` holds Clang's builtin headers.
const std::string& get_resource_directory();

}  // namespace fermata
