# The tool must see the source as the compiler that builds its output does.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Projects.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Sources.cmake")

function(build_consumer_with_header_from folder)
  copy_project(consumer)
  configure_project(-DWAY=add_subdirectory ${checkout_options} ${ARGN})
  build_project()
  file(READ "${binary_dir}/app.fermata/main.fermata.cpp.d" dependencies)
  expect_match("${dependencies}" "${folder}/cstdio")
endfunction()

function(test_libcxx)
  build_consumer_with_header_from("c\\+\\+/v1" "-DCMAKE_CXX_COMPILER=${CLANG}"
    -DCMAKE_CXX_FLAGS=-stdlib=libc++)
  expect_program_prints(app 42)
endfunction()

function(test_aarch64_under_qemu)
  build_consumer_with_header_from("aarch64-linux-gnu/include/c\\+\\+/[0-9]+"
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++)
  run(qemu-aarch64 -L /usr/aarch64-linux-gnu ./app)
  expect_equal("${stdout}" "42\n")
endfunction()

function(test_precompiled_headers_of_clang)
  copy_project(forced)
  configure_project(${checkout_options} "-DCMAKE_CXX_COMPILER=${CLANG}")
  build_project(--target precompiled)
  expect_program_prints(precompiled "forced 7")
endfunction()

function(test_header_that_only_gcc_has)
  file(WRITE "${WORK_DIR}/main.cpp" "#include <backtrace.h>\n[[suspend]] backtrace_state* f();\n")
  run("${TOOL}" main.cpp -o out.cpp --compiler "${GCC}")
  run("${GCC}" ${runtime_flags} -fsyntax-only out.cpp)
endfunction()

function(test_unknown_compiler_is_named)
  file(WRITE "${WORK_DIR}/main.cpp" "")
  run("${TOOL}" main.cpp -o out.cpp --compiler no-such-c++ EXIT_STATUS 1)
  expect_match("${stderr}" "cannot find the compiler 'no-such-c\\+\\+'")
endfunction()

# The result is 1 with Clang and 2 with GCC. Without --compiler, the tool must refuse `line`.
function(expect_right_or_refused line text)
  write_main("[[suspend]] inline int pass(int number) { return number; }\n${text}")
  expect_result("${GCC}" 2)
  run("${TOOL}" main.cpp -o out.cpp EXIT_STATUS 1)
  expect_match("${stderr}" "main\\.cpp:${line}:[0-9]+: error: [^\n]*which compiler[^\n]*--compiler")
endfunction()

function(test_conditional_in_a_suspend_function)
  expect_right_or_refused(3 [=[
[[suspend]] int result() {
#ifdef __clang__
  return pass(1);
#else
  return pass(2);
#endif
}
]=])
  expect_result("${CLANG}" 1)
endfunction()

function(test_conditional_on_a_derived_macro)
  file(WRITE "${WORK_DIR}/detect.hpp" "#if __GNUC__ > 4\n#define MODERN_GCC\n#endif\n")
  expect_right_or_refused(5 [=[
#include "detect.hpp"
[[suspend]] int result() {
  int number = pass(1);
#ifdef MODERN_GCC
  number += pass(1);
#endif
  return number;
}
]=])
endfunction()

function(test_macro_that_the_tool_expands)
  expect_right_or_refused(7 [=[
#ifdef __clang__
#define SCALED(number) (number)
#else
#define SCALED(number) (2 * number)
#endif
[[suspend]] int result() { return SCALED(pass(1)); }
]=])
endfunction()

function(test_suspend_function_that_clang_skips)
  expect_right_or_refused(5 [=[
#ifdef __clang__
[[suspend]] int result() { return pass(1); }
#else
[[suspend]] int result() { return pass(2); }
#endif
]=])
endfunction()

function(test_lambda_that_suspends_with_one_compiler)
  write_main([=[
[[suspend]] static int pass(int number) { return number; }
[[suspend]] int result() { return pass(1); }
auto by_compiler = [] {
#ifndef __clang__
  return pass(2);
#endif
  return 1;
};
int plain() { return by_compiler(); }
]=])
  run("${TOOL}" main.cpp -o out.cpp --compiler "${GCC}" EXIT_STATUS 1)
  expect_match("${stderr}" "main\\.cpp:9:[0-9]+: error: [^\n]*suspend")
  run("${TOOL}" main.cpp -o out.cpp EXIT_STATUS 1)
  expect_match("${stderr}" "main\\.cpp:5:[0-9]+: error: [^\n]*which compiler")
endfunction()

function(test_code_that_only_gcc_can_read)
  set(gcc_only [=[
#ifndef __clang__
template <int... N> struct List {};
template <int N> using UpTo = List<__integer_pack(N)...>;
#endif
]=])
  write_main("${gcc_only}[[suspend]] int result() { return 2; }\n")
  expect_result("${GCC}" 2)

  write_main("${gcc_only}[[suspend]] int result() {\n#ifndef __clang__\n;\n#endif\nreturn 2; }\n")
  run("${TOOL}" main.cpp -o out.cpp --compiler "${GCC}" EXIT_STATUS 1)
  expect_match("${stderr}" "main\\.cpp:6:1: error: [^\n]*which compiler reads it; move")
endfunction()

function(test_system_header_that_only_gcc_can_read)
  file(WRITE "${WORK_DIR}/system/library.hpp" [=[
#ifndef __clang__
template <int... N> struct List {};
template <int N> using UpTo = List<__integer_pack(N)...>;
#endif
]=])
  write_main([=[
#include <library.hpp>
[[suspend]] int result() {
#ifdef __clang__
  return 1;
#else
  return 2;
#endif
}
]=])
  expect_result("${GCC}" 2 -isystem system)
endfunction()

# With Clang's macros, `Gcc` would be reported as well.
function(test_errors_are_those_of_the_target_compiler)
  file(WRITE "${WORK_DIR}/system/library.hpp" "#ifndef __clang__\nstruct Gcc {};\n#endif\n")
  file(WRITE "${WORK_DIR}/main.cpp" "#include <library.hpp>\nGcc gcc;\n[[suspend]] Typo f();\n")
  run("${TOOL}" main.cpp -o out.cpp --compiler "${GCC}" -- -isystem system EXIT_STATUS 1)
  expect_match("${stderr}" "^main\\.cpp:3:13: error: [^\n]*'Typo'.*\n1 error generated")
endfunction()

function(test_flags_of_another_compiler_are_ignored)
  file(WRITE "${WORK_DIR}/main.cpp" "[[suspend]] void f();\n")
  foreach(compiler IN ITEMS "${GCC}" "${CLANG}")
    run("${TOOL}" main.cpp -o out.cpp --compiler "${compiler}" -- -fipa-pta -fcolor-diagnostics)
    expect_equal("${stderr}" "")
  endforeach()
endfunction()

function(test_compiler_with_an_argument)
  copy_project(late)
  configure_project(${checkout_options} "-DCMAKE_CXX_COMPILER=/usr/bin/env"
    "-DCMAKE_CXX_COMPILER_ARG1=${GCC}" -DCMAKE_CXX_COMPILER_LAUNCHER=)
  build_project()
  expect_program_prints(app "1 2 3 4 5")
endfunction()

function(test_harmless_compiler_tests_need_no_option)
  write_main([=[
#include <cassert>
#include <climits>
#ifdef __clang__
#define NUMBER 1
#else
#define NUMBER 2
#endif
[[suspend]] int pass(int number) { return number; }
[[suspend]] int result() {
#if defined(__GNUC__) || defined(__clang__)
  assert(pass(1) < INT_MAX);
#endif
  return pass(NUMBER);
}
]=])
  run("${TOOL}" main.cpp -o out.cpp)
  run("${GCC}" ${runtime_flags} out.cpp -o app)
  run(./app)
  expect_equal("${stdout}" 2)
endfunction()

# The tool cannot know the answers of GCC's __has_builtin, or flags that it was not given.
function(test_compiler_that_takes_another_group_stops)
  file(WRITE "${WORK_DIR}/main.cpp" [=[
[[suspend]] int by_builtin() {
#if __has_builtin(__builtin_assume)
  return 1;
#endif
  return 2;
}
[[suspend]] int by_flag() {
#ifdef LATE
  return 1;
#endif
  return 2;
}
]=])
  run("${TOOL}" main.cpp -o out.cpp)
  run("${CLANG}" ${runtime_flags} -fsyntax-only out.cpp)
  run("${GCC}" ${runtime_flags} -DLATE -fsyntax-only out.cpp EXIT_STATUS 1)
  foreach(line IN ITEMS 4 8)
    expect_match("${stderr}" "main\\.cpp:${line}:[^\n]*condition came out the other way")
  endforeach()
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
