# The one output file must mean to a compiler what the source and its headers meant.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Sources.cmake")

# Clang cannot parse __integer_pack, so the tool has not tried.
function(test_file_with_nothing_to_lower_is_not_parsed)
  file(WRITE "${WORK_DIR}/beside.hpp" "inline int suspend(int fermatas) { return fermatas; }\n")
  file(WRITE "${WORK_DIR}/main.cpp" [=[
#include <fermata/abi/config.hpp>
#include "beside.hpp"
template <int... N> struct List { static constexpr int size = sizeof...(N); };
template <int N> using UpTo = List<__integer_pack(N)...>;
int main() { __builtin_printf("%d %s:%d", suspend(UpTo<3>::size), __FILE__, __LINE__); }
]=])
  expect_result("${GCC}" "3 main.cpp:5")
endfunction()

function(test_attribute_from_a_flag_is_not_passed_through)
  file(WRITE "${WORK_DIR}/main.cpp" "MARK int f();\n")
  run("${TOOL}" main.cpp -o - -- "-DMARK=[[nodiscard, suspend]]")
  expect_match("${stdout}" "Step<int> f_fermata\\(")
endfunction()

function(test_inlined_headers_give_no_new_warnings)
  file(WRITE "${WORK_DIR}/system/untidy.hpp" [=[
[[suspend]] inline int untidy(int unused) { int idle; return (int)2.5; }
]=])
  file(WRITE "${WORK_DIR}/own.hpp" [=[
constexpr int not_used_here = 1;
static inline int nor_this() { return 1; }
[[suspend]] inline int own() { return 1; }
]=])
  write_main([=[
#include <untidy.hpp>
#include "own.hpp"
namespace { struct Private {}; }
struct Public { Private part; };
[[suspend]] int result() { return untidy(0) + own(); }
]=])
  foreach(compiler IN ITEMS "${GCC}" "${CLANG}")
    expect_result("${compiler}" 3 -isystem system -Wall -Wextra -Wpedantic -Werror)
  endforeach()

  # Warnings are back behind the system header.
  file(APPEND "${WORK_DIR}/generated/out.cpp" "void careless(int unused) {}\n")
  run("${GCC}" ${runtime_flags} -Wunused-parameter -fsyntax-only generated/out.cpp)
  expect_match("${stderr}" "^[^\n]*careless[^\n]*\n[^\n]*unused parameter")
endfunction()

function(test_library_settings_come_before_the_runtime)
  file(WRITE "${WORK_DIR}/config.h" "#define _GLIBCXX_USE_CXX11_ABI 0\n")
  write_main([=[
#include "config.h"
#include <string>
[[suspend]] int result() { return sizeof(std::string) == sizeof(char*); }
]=])
  expect_result("${GCC}" 1 -Werror)
endfunction()

function(test_inlined_header_does_not_find_a_namesake_beside_the_output)
  file(WRITE "${WORK_DIR}/number.hpp" "#error this one is not on the search path\n")
  file(WRITE "${WORK_DIR}/searched/number.hpp" "constexpr int number = 4;\n")
  file(WRITE "${WORK_DIR}/inner/api.hpp" "#include \"number.hpp\"\n[[suspend]] int f(int = number);\n")
  file(WRITE "${WORK_DIR}/main.cpp" "#include \"inner/api.hpp\"\n")
  run("${TOOL}" main.cpp -o out.cpp -- -Isearched)
  run("${GCC}" ${runtime_flags} -Isearched -fsyntax-only out.cpp)
endfunction()

function(test_prefix_map_hides_the_folder)
  foreach(folder IN ITEMS first "second one")
    set(root "${WORK_DIR}/${folder}")
    file(WRITE "${root}/once.hpp" "#pragma once\nconstexpr const char* header = __FILE__;\n")
    file(WRITE "${root}/guarded.hpp" "#ifndef G\n#define G\nstruct Guarded {};\n#endif\n")
    file(WRITE "${root}/include/again.hpp" "#include \"../once.hpp\"\n")
    file(WRITE "${root}/windows.hpp" "#error not for this platform\n")
    file(WRITE "${root}/main.cpp" [=[
#include "once.hpp"
#include "guarded.hpp"
#include "guarded.hpp"
#include <again.hpp>
#if !__has_include("windows.hpp")
#error a header was lost
#elif defined(_WIN32)
#include "windows.hpp"
#endif
[[suspend]] void to_lower() {}
int main() { __builtin_printf("%s %s", __FILE__, header); }
]=])
    set(flags "-I${root}/include" "-ffile-prefix-map=${root}=/src")
    run("${TOOL}" "${root}/main.cpp" -o "${folder}.cpp" -- ${flags})
  endforeach()
  expect_same_files(first.cpp "second one.cpp")
  run("${GCC}" ${runtime_flags} ${flags} first.cpp -o app)
  run(./app)
  expect_equal("${stdout}" "/src/main.cpp /src/once.hpp")
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
