# Registers tests that are CMake scripts, and names the configurations in which they compile
# lowered code. Each script includes Commands.cmake.
find_program(FERMATA_TEST_GCC g++ REQUIRED DOC "The GCC that tests compile lowered code with")
find_program(FERMATA_TEST_CLANG clang++-22 REQUIRED
  DOC "The Clang that tests compile lowered code with")

set(sanitized_configurations gcc-O0-san clang-O2-san gcc-O2-san clang-O0-san)
set(all_configurations
  gcc-O2 clang-O0-san gcc-O0 clang-O2-san clang-O2 gcc-O0-san clang-O0 gcc-O2-san)

# The `turn`th of the remaining arguments, counting round.
function(pick_in_rotation result turn)
  list(LENGTH ARGN count)
  math(EXPR index "${turn} % ${count}")
  list(GET ARGN ${index} picked)
  set(${result} ${picked} PARENT_SCOPE)
endfunction()

# As pick_in_rotation, but a full run takes them all.
function(configurations_for_turn result turn)
  set(picked ${ARGN})
  if(NOT FERMATA_FULL_TESTS)
    pick_in_rotation(picked ${turn} ${ARGN})
    # This one takes GCC more than twice as long as any other, so only a full run has it.
    string(REPLACE gcc-O2-san gcc-O0-san picked ${picked})
  endif()
  set(${result} ${picked} PARENT_SCOPE)
endfunction()

# add_script_test(<name> <script> [<variable>=<value>...])
function(add_script_test name script)
  set(tool "${FERMATA_EXECUTABLE}")
  if(NOT tool)
    set(tool "$<TARGET_FILE:Fermata::fermata>")
  endif()
  set(ccache "")
  if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "^[^;]*ccache$")
    set(ccache "${CMAKE_CXX_COMPILER_LAUNCHER}")
  endif()
  set(variables
    "TOOL=${tool}"
    "GCC=${FERMATA_TEST_GCC}"
    "CLANG=${FERMATA_TEST_CLANG}"
    "CCACHE=${ccache}"
    "PROJECT_DIR=${PROJECT_SOURCE_DIR}"
    "BUILD_DIR=${PROJECT_BINARY_DIR}"
    "WORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/${name}"
    ${ARGN})
  list(TRANSFORM variables PREPEND -D)
  cmake_path(ABSOLUTE_PATH script)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" ${variables} -P "${script}")
endfunction()

# Adds a test for each function test_NAME in the script. Further arguments set its variables.
function(add_test_functions prefix script)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  file(STRINGS ${script} functions REGEX "^function\\(test_[a-z0-9_]+\\)$")
  list(TRANSFORM functions REPLACE "^function\\(test_(.*)\\)$" "\\1")
  foreach(name IN LISTS functions)
    add_script_test(${prefix}.${name} ${script} TEST_FUNCTION=test_${name} ${ARGN})
  endforeach()
endfunction()
