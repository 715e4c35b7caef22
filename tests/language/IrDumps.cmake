# The IR of one function after each pass. FERMATA_UPDATE_EXPECTED=1 in the environment rewrites the
# expected files.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Commands.cmake")

set(fixture "${CMAKE_CURRENT_LIST_DIR}/fixtures/load_rows")
foreach(pass IN ITEMS irgen allocate-slots hoist-declarations insert-dispatch)
  run("${TOOL}" "${fixture}.cpp" --dump-ir=${pass} -- -std=c++17)
  if(DEFINED ENV{FERMATA_UPDATE_EXPECTED})
    file(WRITE "${fixture}.${pass}.ir" "${stdout}")
  endif()
  file(READ "${fixture}.${pass}.ir" expected)
  expect_equal("${expected}" "${stdout}")
endforeach()
