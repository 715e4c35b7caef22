# An accept case must trace the same lowered as plain. It is a .cpp file, or a directory with a
# main.cpp; Case.cmake lists the comments that configure it. Reject.cmake describes reject cases.

add_script_test(driver.plain BuildPlainDriver.cmake)
set_tests_properties(driver.plain PROPERTIES FIXTURES_SETUP driver.plain)
foreach(configuration IN LISTS all_configurations)
  add_script_test(driver.${configuration} BuildLoweredDriver.cmake CONFIGURATION=${configuration})
  set_tests_properties(driver.${configuration} PROPERTIES FIXTURES_SETUP driver.${configuration})
endforeach()

# Adds a test whose script is, or ends in, Accept.cmake.
function(add_accept_test name script configuration)
  add_script_test(${name}.${configuration} ${script} CONFIGURATION=${configuration}
    "DRIVERS_DIR=${PROJECT_BINARY_DIR}/tests/conformance" ${ARGN})
  set_tests_properties(${name}.${configuration} PROPERTIES
    FIXTURES_REQUIRED "driver.plain;driver.${configuration}")
endfunction()

file(GLOB accept_cases CONFIGURE_DEPENDS accept/*)
set(turn 0)
foreach(case IN LISTS accept_cases)
  cmake_path(GET case STEM name)
  if(name MATCHES "^(flow|expr|life|eh|prog)_" AND NOT FERMATA_FULL_TESTS)
    configurations_for_turn(configurations ${turn} ${sanitized_configurations})
  else()
    configurations_for_turn(configurations ${turn} ${all_configurations})
  endif()
  foreach(configuration IN LISTS configurations)
    add_accept_test(accept.${name} Accept.cmake ${configuration} "CASE=${case}")
  endforeach()
  math(EXPR turn "${turn} + 1")
endforeach()

# Plain code, or another file, could observe a wrong lowering of these.
file(GLOB equivalence_cases CONFIGURE_DEPENDS equivalence/*)
foreach(case IN LISTS equivalence_cases)
  cmake_path(GET case STEM name)
  foreach(configuration IN ITEMS gcc-O0 gcc-O2 clang-O0 clang-O2)
    add_accept_test(equivalence.${name} Accept.cmake ${configuration} "CASE=${case}")
  endforeach()
endforeach()

file(GLOB reject_cases CONFIGURE_DEPENDS reject/*.cpp reject/*.sh)
foreach(case IN LISTS reject_cases)
  cmake_path(GET case STEM name)
  add_script_test(reject.${name} Reject.cmake "CASE=${case}")
endforeach()

find_package(GTest REQUIRED)
add_executable(diagnostic_coverage_test diagnostic_coverage_test.cpp)
target_include_directories(diagnostic_coverage_test PRIVATE "${PROJECT_SOURCE_DIR}/tool")
target_compile_definitions(diagnostic_coverage_test PRIVATE
  FERMATA_REJECT_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/reject")
target_compile_options(diagnostic_coverage_test PRIVATE -O0)
target_link_libraries(diagnostic_coverage_test PRIVATE GTest::gtest_main)
add_test(NAME diagnostic_coverage COMMAND diagnostic_coverage_test)
