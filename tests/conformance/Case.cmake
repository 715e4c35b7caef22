# Reads the conformance case at CASE, which these comments configure:
#
#   // std: c++20    the language standard; C++17 without it
#   // min-gcc: 9    the oldest GCC that compiles the case as plain C++
#   // flags: -DA    more compile flags
#   // inject: no    on a line of its own: the driver throws from no suspension point
#   // order: open   on a line of its own: the trace shows an order that C++ leaves open
#   // error         at the end of each line that the tool must reject
#
# Sets case_sources, case_flags, case_arguments, case_reference and case_error_lines.

if(IS_DIRECTORY "${CASE}")
  file(GLOB case_sources "${CASE}/*.cpp")
  file(READ "${CASE}/main.cpp" text)
else()
  set(case_sources "${CASE}")
  file(READ "${CASE}" text)
endif()

set(standard c++17)
if(text MATCHES "// std: ([^ \t\r\n]+)")
  set(standard ${CMAKE_MATCH_1})
endif()
set(case_flags -std=${standard} "-I${CMAKE_CURRENT_LIST_DIR}")
if(text MATCHES "// flags: ([^\r\n]+)")
  separate_arguments(extra_flags UNIX_COMMAND "${CMAKE_MATCH_1}")
  list(APPEND case_flags ${extra_flags})
endif()

# Brackets, semicolons and backslashes would keep the lines from splitting into a list.
string(REGEX REPLACE "[][;\\]" "_" text "${text}")
string(REGEX REPLACE "[ \t\r]*\n" ";" lines "${text}\n")

set(case_arguments "")
if("// inject: no" IN_LIST lines)
  set(case_arguments --no-inject)
endif()

# Lowered code runs operands from left to right, as Clang does.
set(case_reference "${GCC}")
if("// order: open" IN_LIST lines)
  set(case_reference "${CLANG}")
endif()

set(case_error_lines "")
set(line_number 0)
foreach(line IN LISTS lines)
  math(EXPR line_number "${line_number} + 1")
  if(line MATCHES "// error$")
    list(APPEND case_error_lines ${line_number})
  endif()
endforeach()
