cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../tests/support/Commands.cmake")

run("${PROGRAM}" STDOUT_TO printed.txt)
expect_same_files("${EXPECTED}" printed.txt)
