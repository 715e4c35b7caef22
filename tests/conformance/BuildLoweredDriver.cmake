cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Lowering.cmake")

compile_lowered("${CMAKE_CURRENT_LIST_DIR}/driver.cpp" object -std=c++17)
file(RENAME "${object}" "${WORK_DIR}/driver.o")
