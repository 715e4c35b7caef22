cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Lowering.cmake")

compile_lowered("${PROGRAM}" object -std=c++17)
run(${compiler} "${object}" -o program)
run(./program STDOUT_TO printed.txt)
cmake_path(REPLACE_EXTENSION PROGRAM .expected OUTPUT_VARIABLE expected)
expect_same_files("${expected}" printed.txt)
