# Runs the script CASE with `bash -eu` in an empty directory. It must exit with 0. Its environment
# has PREFIX, FERMATA, RUNTIME_CFLAGS, RUNTIME_LIBS and CASE_DIRECTORY.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Environment.cmake")

set(run_timeout 600)
run(bash -eu "${CASE}")
