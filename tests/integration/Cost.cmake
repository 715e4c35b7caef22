# Counts instructions, which do not depend on what else the machine is doing.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Commands.cmake")

# With those of the command's child processes.
function(count_instructions result)
  run(valgrind --tool=cachegrind --cache-sim=no --trace-children=yes --log-file=${result}.%p.log
    --cachegrind-out-file=/dev/null ${ARGN})
  file(GLOB logs "${WORK_DIR}/${result}.*.log")
  set(total 0)
  foreach(log IN LISTS logs)
    file(STRINGS "${log}" line REGEX "I +refs:")
    string(REGEX REPLACE ".*: +|," "" count "${line}")
    math(EXPR total "${total} + ${count}")
  endforeach()
  set(${result} ${total} PARENT_SCOPE)
endfunction()

function(test_passing_through_costs_under_0_4_of_a_parse)
  foreach(header IN ITEMS algorithm iostream map memory string vector)
    file(APPEND "${WORK_DIR}/plain.cpp" "#include <${header}>\n")
  endforeach()
  count_instructions(passing "${TOOL}" plain.cpp -o out.cpp --compiler "${GCC}")
  count_instructions(parsing "${CLANG}" -std=gnu++17 -fsyntax-only plain.cpp)
  math(EXPR percent "100 * ${passing} / ${parsing}")
  message(STATUS "${passing} instructions against ${parsing}: ${percent}%")
  if(percent GREATER_EQUAL 40)
    fail("Passing a file through costs too much." "${percent}% of a parse")
  endif()
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
