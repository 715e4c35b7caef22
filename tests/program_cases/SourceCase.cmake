# Lowers, compiles and runs CASE, which must exit with 0. These comments configure it:
#
#   // compiler: clang++-22   replaces the compiler of CONFIGURATION
#   // flags: -O1 -fopenmp    follow -std=c++17 and the optimization level of CONFIGURATION
#   // packages: Qt6Core      pkg-config names
#   // diagnostic: REGEX      the case is not run; a line of the build's diagnostics must match
#                             each REGEX, in Perl's syntax
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Environment.cmake")

# Sets `result` to the values of the directives `// name: value`.
function(read_directives result name)
  file(STRINGS "${CASE}" values REGEX "^// ${name}: ")
  list(TRANSFORM values REPLACE "^// ${name}: " "")
  set(${result} "${values}" PARENT_SCOPE)
endfunction()

# Sets `result` to the arguments that a shell would read from the remaining arguments.
function(split_arguments result)
  list(JOIN ARGN " " text)
  separate_arguments(arguments UNIX_COMMAND "${text}")
  set(${result} "${arguments}" PARENT_SCOPE)
endfunction()

read_directives(compiler compiler)
if(CONFIGURATION MATCHES "^(gcc|clang)-")
  string(TOUPPER ${CMAKE_MATCH_1} family)
  set(compiler "${${family}}")
endif()
string(REGEX MATCH "O[0-3]$" optimization_level ${CONFIGURATION})

read_directives(case_flags flags)
read_directives(packages packages)
split_arguments(packages ${packages})
query_pkg_config(package_cflags --cflags ${packages} "${runtime_package}")
query_pkg_config(package_libs --libs ${packages} "${runtime_package}")
split_arguments(flags -std=c++17 -${optimization_level} ${case_flags} "${package_cflags}")
split_arguments(libraries "${package_libs}")

set(lower_command "$ENV{FERMATA}" "${CASE}" -o lowered.cpp --compiler "${compiler}" -- ${flags})
set(compile_command ${CCACHE} "${compiler}" ${flags} -c lowered.cpp -o lowered.o)
set(link_command "${compiler}" ${flags} lowered.o ${libraries} -o program)

read_directives(patterns diagnostic)
if(NOT patterns)
  run(${lower_command})
  run(${compile_command})
  run(${link_command})
  run(./program)
  return()
endif()

set(diagnostics "")
foreach(step IN ITEMS lower compile link)
  execute_process(COMMAND ${${step}_command} WORKING_DIRECTORY "${WORK_DIR}"
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  string(APPEND diagnostics "${output}")
  if(NOT status MATCHES "^[01]$")
    fail("The ${step} step ended with: ${status}" "${diagnostics}")
  elseif(status EQUAL 1)
    break()
  endif()
endforeach()
file(WRITE "${WORK_DIR}/diagnostics.txt" "${diagnostics}")
foreach(pattern IN LISTS patterns)
  execute_process(COMMAND grep --quiet --perl-regexp -e "${pattern}" "${WORK_DIR}/diagnostics.txt"
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    fail("No diagnostic matches: ${pattern}" "${diagnostics}")
  endif()
endforeach()
