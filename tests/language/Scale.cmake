# Output grows in proportion to the input, and nesting has a stated limit.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Lowering.cmake")

set(declarations [=[
struct Object { ~Object(); int n; };
[[suspend]] int wait(int);
[[suspend]] Object make(int);
]=])

# Writes `piece` `count` times, with its number for each @.
function(write_repeated count before piece after)
  set(text "${declarations}${before}\n")
  foreach(number RANGE 1 ${count})
    string(REPLACE @ ${number} line "${piece}")
    string(APPEND text "${line}\n")
  endforeach()
  file(WRITE "${WORK_DIR}/in.cpp" "${text}${after}\n")
endfunction()

function(expect_linear before piece after)
  foreach(count IN ITEMS 400 4000)
    write_repeated(${count} "${before}" "${piece}" "${after}")
    run("${TOOL}" in.cpp -o out.cpp -- -std=c++17)
    file(SIZE "${WORK_DIR}/out.cpp" size_${count})
  endforeach()
  math(EXPR limit "${size_400} * 12")
  if(size_4000 GREATER limit)
    fail("The output grows faster than the input." "${size_400} bytes became ${size_4000}")
  endif()
endfunction()

function(test_4000_points_in_one_function)
  expect_linear("[[suspend]] int f(int sum) {" "sum += wait(@);" "return sum; }")
endfunction()

function(test_4000_locals_alive_at_once)
  expect_linear("[[suspend]] void f() {" "Object o@ = make(@);" "}")
endfunction()

function(test_4000_functions)
  expect_linear("" "[[suspend]] int f@() { return wait(@) + 1; }" "")
endfunction()

function(test_nesting_has_a_limit)
  write_repeated(900 "[[suspend]] void f() {" "if (wait(@))" "wait(0); }")
  run("${TOOL}" in.cpp -o out.cpp -- -std=c++17)
  write_repeated(1100 "[[suspend]] void f() {" "if (wait(@))" "wait(0); }")
  run("${TOOL}" in.cpp -o out.cpp -- -std=c++17 EXIT_STATUS 1)
  expect_match("${stderr}" "in\\.cpp:4:[0-9]+: error: [^\n]*more than 1000 levels")
  expect_no_file(out.cpp)
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
