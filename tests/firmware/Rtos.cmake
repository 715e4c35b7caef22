# samples/rtos loses no wake-up.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Lowering.cmake")

set(sample "${PROJECT_DIR}/samples/rtos")
compile_lowered("${CMAKE_CURRENT_LIST_DIR}/fixtures/rtos_task.cpp" object -std=c++17
  -fno-exceptions -fno-rtti "-I${sample}" "-I${CMAKE_CURRENT_LIST_DIR}/fixtures/freertos")
run(${compiler} "${object}" -o program)
run(./program)
string(REPEAT "lost 0; without the notification, some\n" 3 expected)
expect_equal("${stdout}" "${expected}")
