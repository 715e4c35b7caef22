cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Commands.cmake")

run(${CCACHE} "${GCC}" -std=c++17 -w -DPROBE_PLAIN -pthread
  -c "${CMAKE_CURRENT_LIST_DIR}/driver.cpp" -o driver.o)
