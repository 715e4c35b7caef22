cmake_minimum_required(VERSION 3.20...3.25)

file(STRINGS runtime/include/fermata/abi/version.hpp version REGEX "_(MAJOR|MINOR|PATCH) [0-9]+$")
set_property(DIRECTORY PROPERTY CMAKE_CONFIGURE_DEPENDS runtime/include/fermata/abi/version.hpp)
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(Fermata VERSION ${version} LANGUAGES CXX)
  set(PROJECT_IS_TOP_LEVEL ON)  # CMake 3.20 does not set it
else()
  # CMake would hand a version on to a parent project that has none.
  project(Fermata LANGUAGES CXX)
  set(PROJECT_VERSION ${version})
  set(PROJECT_IS_TOP_LEVEL OFF)
endif()
set(PROJECT_DESCRIPTION "Kotlin-style suspend functions for C++17")

set(FERMATA_EXECUTABLE "" CACHE FILEPATH "A fermata tool to use in place of building one")
option(FERMATA_BUILD_TOOL "Build the fermata tool, which needs LLVM" ON)
option(FERMATA_STANDALONE "Link LLVM statically, and install Clang's builtin headers" OFF)
option(FERMATA_WERROR "Treat warnings in Fermata's own code as errors" OFF)

# As a subproject of a cross build, the tool could not run on this machine.
set(builds_tool FALSE)
if(FERMATA_BUILD_TOOL AND NOT FERMATA_EXECUTABLE
   AND (PROJECT_IS_TOP_LEVEL OR NOT CMAKE_CROSSCOMPILING))
  set(builds_tool TRUE)
endif()

set(builds_tests FALSE)
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, samples and benchmarks" ON)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(NOT multi_config AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  add_compile_options(-Wall -Wextra)
  if(BUILD_TESTING AND (builds_tool OR FERMATA_EXECUTABLE))
    set(builds_tests TRUE)
    enable_testing()
  endif()
endif()
if(FERMATA_WERROR)
  add_compile_options(-Werror)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

add_subdirectory(runtime)
if(builds_tool)
  add_subdirectory(tool)
endif()

include(cmake/FermataTransform.cmake)
include(cmake/InstallPackage.cmake)

if(builds_tests)
  add_subdirectory(tests)
  add_subdirectory(samples)
  add_subdirectory(bench)
endif()
