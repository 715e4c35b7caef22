# The offsets and the size that inspect reports are those of the frame that the compiler builds.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Lowering.cmake")

set(source "${CMAKE_CURRENT_LIST_DIR}/fixtures/layout.cpp")
run("${TOOL}" inspect "${source}" --function subject --format json -- -std=c++17)
string(JSON instance GET "${stdout}" functions 0 instances 0)
string(JSON size GET "${instance}" frame_size)
string(JSON bound GET "${instance}" stack bytes)
expect_equal(${bound} ${size})

# A scalar has a place in each state; the program looks at the last.
set(reported_size ${size})
string(JSON count LENGTH "${instance}" frame)
foreach(number RANGE 1 ${count})
  math(EXPR index "${number} - 1")
  string(JSON name GET "${instance}" frame ${index} name)
  string(JSON reported_${name} GET "${instance}" frame ${index} offset)
endforeach()

set(reported "")
foreach(name IN ITEMS first second sibling objects nested small wide reference size)
  string(APPEND reported "${name} ${reported_${name}}\n")
endforeach()
compile_lowered("${source}" object -std=c++17)
run(${compiler} "${object}" -o program)
run(./program)
expect_equal("${reported}" "${stdout}")
