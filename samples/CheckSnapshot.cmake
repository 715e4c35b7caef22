# sum_loop.fermata.cpp is what the tool makes of sum_loop.cpp, and docs/lowering.md quotes it.
# To renew it, run in this directory: fermata sum_loop.cpp -o sum_loop.fermata.cpp -- -std=c++17
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../tests/support/Commands.cmake")

set(snapshot "${CMAKE_CURRENT_LIST_DIR}/sum_loop.fermata.cpp")
run("${TOOL}" sum_loop.cpp -o "${WORK_DIR}/now.cpp" -- -std=c++17
  IN_FOLDER "${CMAKE_CURRENT_LIST_DIR}")
expect_same_files("${snapshot}" now.cpp)

file(READ "${snapshot}" generated)
string(REGEX REPLACE "#line [^\n]*\n" "" generated "${generated}")
file(READ "${PROJECT_DIR}/docs/lowering.md" page)
string(REGEX MATCH "```cpp snapshot\n([^`]+)```" quoted "${page}")
string(FIND "${generated}" "${CMAKE_MATCH_1}" position)
if(NOT quoted OR position EQUAL -1)
  fail("docs/lowering.md does not quote the snapshot." "${generated}")
endif()
