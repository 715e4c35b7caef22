# Runs the program of SEED as an accept case.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Commands.cmake")

run("${GENERATOR}" ${SEED} ${FUNCTIONS} STDOUT_TO random.cpp)
set(CASE "${WORK_DIR}/random.cpp")
include("${CMAKE_CURRENT_LIST_DIR}/../conformance/Accept.cmake")
