# What people who read generated code and diagnostics are promised.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Lowering.cmake")

set(declarations [=[
struct Big { Big(); ~Big(); char bytes[100]; };
[[suspend]] int wait(int);
]=])

# Sets `stdout` to the generated code.
function(lower text)
  file(WRITE "${WORK_DIR}/in.cpp" "${declarations}${text}")
  run("${TOOL}" in.cpp -o - -- -std=c++17 ${ARGN})
  set(stdout "${stdout}" PARENT_SCOPE)
  set(stderr "${stderr}" PARENT_SCOPE)
endfunction()

function(test_comments_and_spelling_survive)
  lower([=[
#define TWICE(x) ((x) + (x))
[[suspend]] int f(int n) {
  // In front.
  int kept = wait(n /* inside */);  // Behind.
  n   =   TWICE( kept );
  return wait(n) + kept;
}
]=])
  foreach(text IN ITEMS "// In front\\." "/\\* inside \\*/" "// Behind\\." "n +=  *TWICE\\( kept \\)"
                        "case 2: [^\n]*// after wait\\(n\\), line 8")
    expect_match("${stdout}" "${text}")
  endforeach()
endfunction()

function(test_only_live_values_are_saved)
  lower([=[
[[suspend]] int f(int early, int late) {
  int dead = early * 2, alive = dead + 1;
  wait(dead);
  return alive + late;
}
]=])
  expect_match("${stdout}" "suspend\\(1, late, alive\\)")
  expect_match("${stdout}" "Frame<8, [0-9]+>")
endfunction()

function(test_disjoint_lifetimes_share_space)
  lower([=[
[[suspend]] void f() {
  { Big first; wait(1); }
  { Big second; wait(2); }
}
]=])
  expect_match("${stdout}" "first_slot\\(fm_frame[,)].*second_slot\\(fm_frame[,)]")
endfunction()

function(test_tail_call_has_no_frame)
  lower("[[suspend]] int f(int n) { return wait(n + 1); }\n")
  expect_match("${stdout}" "return wait_fermata\\({fm_caller, fermata::abi::tail}, n \\+ 1\\)")
  string(FIND "${stdout}" "Frame" position)
  expect_equal(${position} -1)
endfunction()

function(test_compiler_warnings_name_the_source_line)
  lower([=[
[[suspend]] int f(int n, unsigned m) {
  wait(1);
  return n < m;
}
]=])
  file(WRITE "${WORK_DIR}/out.cpp" "${stdout}")
  compile_with_warnings(out.cpp out.o -std=c++17 kinds)
  expect_match("${stderr}" "in\\.cpp:5:[0-9]+: warning: comparison")
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
