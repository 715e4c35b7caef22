# Prints what PLATFORMS need: a line "apt PACKAGE...", and "conda DIRECTORY SPEC..." for each
# environment.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/ReadMatrix.cmake")

select_platforms(platforms "${PLATFORMS}")
set(packages apt)
set(environments "")
foreach(platform IN LISTS platforms)
  list(APPEND packages ${${platform}_APT})
  list(APPEND environments ${${platform}_CONDA})
endforeach()
list(REMOVE_DUPLICATES packages)
list(REMOVE_DUPLICATES environments)
list(JOIN packages " " packages)
list(TRANSFORM environments PREPEND "conda ")
string(JOIN "\n" lines "${packages}" ${environments})
execute_process(COMMAND "${CMAKE_COMMAND}" -E echo "${lines}")
