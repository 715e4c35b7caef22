# Configures and builds a project that uses Fermata, in WORK_DIR and with GENERATOR.
include("${CMAKE_CURRENT_LIST_DIR}/../support/Commands.cmake")

set(fixtures "${CMAKE_CURRENT_LIST_DIR}/fixtures")
set(source_dir "${WORK_DIR}/my project")
set(binary_dir "${WORK_DIR}/my build")

# These let a project add the checkout without building the tool again.
set(checkout_options "-DFERMATA_CHECKOUT=${PROJECT_DIR}" "-DFERMATA_EXECUTABLE=${TOOL}")

# PROJECT_CMAKE is another release of CMake to build the project with.
if(DEFINED PROJECT_CMAKE)
  set(CMAKE_COMMAND "${PROJECT_CMAKE}")
endif()

function(copy_project name)
  file(COPY "${fixtures}/${name}/" DESTINATION "${source_dir}")
endfunction()

function(replace_in_source file old_text new_text)
  file(READ "${source_dir}/${file}" text)
  string(FIND "${text}" "${old_text}" index)
  if(index EQUAL -1)
    fail("${file} does not contain the text to replace." "${old_text}")
  endif()
  string(REPLACE "${old_text}" "${new_text}" text "${text}")
  file(WRITE "${source_dir}/${file}" "${text}")
endfunction()

# The arguments go to cmake, or to run(). Sets `stderr`.
function(configure_project)
  run("${CMAKE_COMMAND}" -S "${source_dir}" -B "${binary_dir}" -G "${GENERATOR}"
    --no-warn-unused-cli -DCMAKE_BUILD_TYPE=Debug "-DCMAKE_CXX_COMPILER=${GCC}"
    "-DCMAKE_CXX_COMPILER_LAUNCHER=${CCACHE}" "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$<1:${WORK_DIR}>"
    ${ARGN})
  set(stderr "${stderr}" PARENT_SCOPE)
endfunction()

# The arguments go to cmake, or to run(). Sets `build_log`, and `lowered` to the sorted sources that the tool
# ran on.
function(build_project)
  run("${CMAKE_COMMAND}" --build "${binary_dir}" --config Debug --parallel 1 ${ARGN})
  string(REGEX MATCHALL "Lowering [^\n]* for " sources "${stdout}")
  list(TRANSFORM sources REPLACE "^Lowering (.*) for $" "\\1")
  list(SORT sources)
  set(lowered "${sources}" PARENT_SCOPE)
  set(build_log "${stdout}${stderr}" PARENT_SCOPE)
endfunction()

function(expect_nothing_to_build)
  build_project()
  if(build_log MATCHES "Lowering|Reading|Building|Linking")
    fail("A build without changes did some work." "${build_log}")
  endif()
endfunction()

# Further arguments go to the build. Sets `build_log`.
function(expect_build_error pattern)
  set(failure 1)
  if(GENERATOR STREQUAL "Unix Makefiles")
    set(failure 2)
  endif()
  build_project(${ARGN} EXIT_STATUS ${failure})
  expect_match("${build_log}" "${pattern}")
  set(build_log "${build_log}" PARENT_SCOPE)
endfunction()

function(expect_program_prints program expected)
  run("./${program}")
  expect_equal("${stdout}" "${expected}\n")
endfunction()
