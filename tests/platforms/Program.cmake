# Builds the program CASE for PLATFORM. It must print the .expected file beside it.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Platform.cmake")

build_program("${CASE}")
if(NOT "linker" IN_LIST lacking_features)
  run(${run_command})
  file(WRITE "${WORK_DIR}/printed.txt" "${stdout}")
  cmake_path(REPLACE_EXTENSION CASE .expected OUTPUT_VARIABLE expected)
  expect_same_files("${expected}" printed.txt)
endif()
