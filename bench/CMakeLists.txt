cmake_minimum_required(VERSION 3.25)

# scripts/bench builds this directory on its own, once for each compiler.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(FermataBench LANGUAGES CXX)
  set(CMAKE_CXX_STANDARD 17)
  add_subdirectory(.. fermata)
endif()

find_package(benchmark REQUIRED)

# Where a small function happens to begin changes its time by a quarter, on either side.
add_compile_options(-DNDEBUG -falign-functions=64)

add_library(bench_workloads OBJECT workloads.cpp)
target_compile_options(bench_workloads PRIVATE -O0)

add_executable(bench_table table.cpp)
target_compile_options(bench_table PRIVATE -O0)
target_link_libraries(bench_table PRIVATE bench_workloads)

# add_part(<name> <standard> <optimisation> <source>...)
function(add_part name standard optimisation)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${name} PROPERTIES CXX_STANDARD ${standard})
  target_compile_options(${name} PRIVATE ${optimisation})
endfunction()

# add_parts(<level> <kind of C++20 frames>...)
function(add_parts level)
  add_part(bench_main_${level} 17 -${level} measure.cpp)
  target_link_libraries(bench_main_${level} PUBLIC benchmark::benchmark)

  set(sources calls.cpp elsewhere.cpp http.cpp streams.cpp)
  list(TRANSFORM sources PREPEND with_fermata/ OUTPUT_VARIABLE fermata_sources)
  add_part(bench_fermata_${level} 17 -${level} ${fermata_sources} with_fermata/jobs.cpp)
  fermata_transform(bench_fermata_${level})

  list(TRANSFORM sources PREPEND with_cxx20/)
  foreach(frames IN LISTS ARGN)
    add_part(bench_${frames}_${level} 20 -${level} ${sources})
    target_compile_definitions(bench_${frames}_${level} PRIVATE BENCH_FRAMES=${frames}_frames)
    # For the sample that it includes; the C++20 coroutines pass through unchanged.
    fermata_transform(bench_${frames}_${level} SOURCES with_cxx20/http.cpp)
  endforeach()

  add_part(bench_packages_${level} 20 -${level} with_asio.cpp with_fiber.cpp with_tbb.cpp)
  # Asio 1.22 knows Clang's coroutines only by their old header.
  target_compile_definitions(bench_packages_${level} PRIVATE
    ASIO_HAS_CO_AWAIT=1 ASIO_HAS_STD_COROUTINE=1)
  target_link_libraries(bench_packages_${level} PUBLIC boost_fiber boost_context tbb)
endfunction()

# add_measure(<name> <level> <part>...)
function(add_measure name level)
  add_executable(${name})
  list(TRANSFORM ARGN REPLACE "(.+)" "bench_\\1_${level}" OUTPUT_VARIABLE parts)
  target_link_libraries(${name} PRIVATE bench_workloads bench_main_${level} ${parts})
endfunction()

# C++20 as Asio's peer is, since the two share Asio's inline functions.
add_part(bench_echo_O2 20 -O2 with_fermata/echo.cpp)
target_compile_definitions(bench_echo_O2 PRIVATE ASIO_HAS_CO_AWAIT=1 ASIO_HAS_STD_COROUTINE=1)
fermata_transform(bench_echo_O2)

add_part(bench_libraries_O2 17 -O2 with_fermata/libraries.cpp with_stacks.cpp)
target_link_libraries(bench_libraries_O2 PUBLIC boost_context)
fermata_transform(bench_libraries_O2 SOURCES with_fermata/libraries.cpp)

if(PROJECT_NAME STREQUAL FermataBench)
  add_parts(O2 heap bump)
  add_measure(measure O2 fermata echo heap bump packages libraries)
  add_parts(O0 heap bump)
  add_measure(measure_O0 O0 fermata heap bump packages)
else()
  # The default build leaves out what is slow to compile, and runs the rest once for its checksums.
  add_parts(O2 heap)
  add_measure(fermata_bench O2 fermata heap)
  add_test(NAME bench.checksums COMMAND fermata_bench --once)
endif()
