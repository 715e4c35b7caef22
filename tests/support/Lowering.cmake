# Lowers and compiles sources in the CONFIGURATION that a script test is given: a compiler, an
# optimisation level and perhaps sanitizers, such as gcc-O2 or clang-O0-san. With a PLATFORM,
# the script sets `compiler` and `tool_options` itself.
include("${CMAKE_CURRENT_LIST_DIR}/Commands.cmake")

set(warning_flags -Wall -Wextra -Wpedantic -Wshadow)
set(tool_options "")
set(end_of_options "")
# The tool's work is the same for each configuration, so two of them verify it.
if(CONFIGURATION MATCHES "^(gcc|clang)-O0$")
  set(tool_options --verify)
endif()
if(CONFIGURATION MATCHES "^(gcc|clang)(-O[0-3])(-san)?$")
  string(TOUPPER ${CMAKE_MATCH_1} family)
  set(compiler "${${family}}" ${CMAKE_MATCH_2} -pthread)
  if(CMAKE_MATCH_3)
    list(APPEND compiler -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  endif()
elseif(NOT DEFINED PLATFORM)
  message(FATAL_ERROR "\"${CONFIGURATION}\" is not a configuration.")
endif()

# Compiles `source` and sets `result` to the kinds of warning that it gave, and `stderr` to their
# text. The unknown [[suspend]] attribute is a kind of its own.
function(compile_with_warnings source object flags result)
  run(${CCACHE} ${compiler} ${flags} "-I${PROJECT_DIR}/runtime/include"
    ${warning_flags} -o "${object}" -c ${end_of_options} "${source}")
  string(REGEX REPLACE "[][;]" "" text "${stderr}")
  string(REGEX MATCHALL "warning: [^\n]*" kinds "${text}")
  list(TRANSFORM kinds REPLACE "^.*'(fermata::)?suspend'.*attributes$" "the suspend attribute")
  list(TRANSFORM kinds REPLACE "^.* (-W[^ ]+)$" "\\1")
  list(REMOVE_DUPLICATES kinds)
  set(${result} "${kinds}" PARENT_SCOPE)
  set(stderr "${stderr}" PARENT_SCOPE)
endfunction()

# Lowers `source` with the remaining arguments as flags, compiles it, and sets `result` to the
# object file. Lowering must add no kind of warning.
function(compile_lowered source result)
  cmake_path(GET source STEM stem)
  set(lowered "${WORK_DIR}/${stem}.fermata.cpp")
  run("${TOOL}" "${source}" -o "${lowered}" ${tool_options} -- ${ARGN})
  compile_with_warnings("${lowered}" "${lowered}.o" "${ARGN}" added_kinds)

  if(added_kinds)
    set(lowered_warnings "${stderr}")
    compile_with_warnings("${source}" "${stem}.warnings.o" "${ARGN};-DPROBE_PLAIN" own_kinds)
    list(REMOVE_ITEM own_kinds "the suspend attribute")
    list(REMOVE_ITEM added_kinds "" ${own_kinds})
    if(added_kinds)
      fail("Lowering added warnings: ${added_kinds}" "${lowered_warnings}")
    endif()
  endif()
  set(${result} "${lowered}.o" PARENT_SCOPE)
endfunction()
