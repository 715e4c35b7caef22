# Compiles the driver of the conformance cases, plain and lowered. It also runs a first program, so
# that a broken platform fails here instead of skipping its cases, and Wine sets itself up once.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Platform.cmake")

set(driver "${CMAKE_CURRENT_LIST_DIR}/../conformance/driver.cpp")
compile_lowered("${driver}" object ${platform_flags})
file(RENAME "${object}" "${WORK_DIR}/lowered.o")
run(${compiler} ${platform_flags} -w -DPROBE_PLAIN -o plain.o -c ${end_of_options} "${driver}")

if(NOT "linker" IN_LIST lacking_features)
  file(WRITE "${WORK_DIR}/empty.cpp" "void scenario() {}\n")
  make_commands(empty empty.cpp plain.o)
  run(${link_command})
  run(${run_command})
  expect_match("${stdout}" "^== never 0\nreturned\n")
endif()
