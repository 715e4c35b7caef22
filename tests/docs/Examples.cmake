# Checks each ```cpp block of PAGE that has a main, by the block that follows it: the program prints
# an ```output block, or the tool rejects it with the lines of a ```diagnostics block.
#
# The line before a block may configure it:
#
#   <!-- packages: NAME... -->   pkg-config names
#   <!-- file: PATH -->          it must equal that file of the project; later blocks may include it
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Lowering.cmake")

# Takes the first fenced block off `rest`, and sets `kind`, `block` and `preceding_text`.
macro(take_block)
  string(REGEX MATCH "\n```([^\n]*)\n" opening "${rest}")
  set(kind "${CMAKE_MATCH_1}")
  string(FIND "${rest}" "${opening}" begin)
  string(SUBSTRING "${rest}" 0 ${begin} preceding_text)
  string(LENGTH "${opening}" length)
  math(EXPR begin "${begin} + ${length}")
  string(SUBSTRING "${rest}" ${begin} -1 rest)
  string(FIND "${rest}" "```\n" end)
  string(SUBSTRING "${rest}" 0 ${end} block)
  math(EXPR end "${end} + 3")
  string(SUBSTRING "${rest}" ${end} -1 rest)
endmacro()

file(READ "${PAGE}" rest)
while(rest MATCHES "\n```")
  take_block()
  if(preceding_text MATCHES "<!-- file: ([^\n]+) -->$")
    file(READ "${PROJECT_DIR}/${CMAKE_MATCH_1}" file_text)
    file(COPY "${PROJECT_DIR}/${CMAKE_MATCH_1}" DESTINATION "${WORK_DIR}")
    expect_equal("${block}" "${file_text}")
  endif()
  if(NOT kind STREQUAL "cpp" OR NOT block MATCHES "main\\(")
    continue()
  endif()
  file(WRITE "${WORK_DIR}/example.cpp" "${block}")
  set(cflags "")
  set(libs "")
  if(preceding_text MATCHES "<!-- packages: ([^\n]+) -->$")
    separate_arguments(packages UNIX_COMMAND "${CMAKE_MATCH_1}")
    foreach(option IN ITEMS cflags libs)
      run(pkg-config --${option} ${packages})
      separate_arguments(${option} UNIX_COMMAND "${stdout}")
    endforeach()
    list(APPEND cflags -fPIC)  # Qt needs it
  endif()
  take_block()
  if(kind STREQUAL "diagnostics")
    run("${TOOL}" example.cpp -o rejected.cpp -- -std=c++17 EXIT_STATUS 1)
    expect_equal("${stderr}" "${block}")
  else()
    expect_equal("${kind}" output)
    compile_lowered("${WORK_DIR}/example.cpp" object -std=c++17 ${cflags})
    run(${compiler} "${object}" ${libs} -o example)
    run(./example)
    expect_equal("${stdout}" "${block}")
  endif()
endwhile()
