# The runtime uses compiler extensions only through abi/config.hpp, except in the headers for one
# processor or object format. Every compiler has __builtin_addressof and __builtin_LINE.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Commands.cmake")

set(runtime "${PROJECT_DIR}/runtime/include/fermata")
file(GLOB_RECURSE headers RELATIVE "${runtime}" "${runtime}/*.hpp")
list(REMOVE_ITEM headers abi/config.hpp abi/atomic_operations.hpp abi/elf_modules.hpp
  abi/pe_modules.hpp abi/process_state.hpp abi/exception_mode.hpp base/critical_section.hpp)
expect_match("${headers}" "fermata\\.hpp")

set(uses "")
foreach(header IN LISTS headers)
  file(READ "${runtime}/${header}" text)
  string(REGEX REPLACE "//[^\n]*|__builtin_(addressof|LINE)" "" text "${text}")
  string(REGEX MATCHALL
    "__(attribute|asm|typeof|extension|PRETTY_FUNCTION)__|__(builtin|atomic|sync)_[a-z_]+|__int128|gnu::[a-z_]+"
    extensions "${text}")
  foreach(extension IN LISTS extensions)
    string(APPEND uses "${header}: ${extension}\n")
  endforeach()
endforeach()
if(uses)
  fail("Replace these extensions with the macros of abi/config.hpp." "${uses}")
endif()
