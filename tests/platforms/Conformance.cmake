# Builds CASE for PLATFORM as plain C++, and lowered. Both must print the same trace. Failing that,
# the lowered trace must be that of plain C++ on the host: a platform's compiler may evaluate
# operands in another order, where C++ leaves it open or, as GCC 8 does, where it does not.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Platform.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../conformance/Case.cmake")

# Runs a step of the plain build, which fails where the case needs what the platform lacks.
macro(run_or_skip)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${WORK_DIR}" TIMEOUT 300
    RESULT_VARIABLE status OUTPUT_VARIABLE stdout ERROR_VARIABLE stderr)
  if(NOT status EQUAL 0)
    message(NOTICE "${stderr}\nSkipped: the platform cannot run the case as plain C++.")
    return()
  endif()
endmacro()

set(flags ${case_flags})
list(TRANSFORM flags REPLACE "^-std=" "${standard_prefix}")
list(TRANSFORM flags REPLACE "^/std:c\\+\\+2[3b]$" /std:c++latest)
list(PREPEND flags ${platform_flags})

set(plain_objects "${driver_directory}/plain.o")
foreach(source IN LISTS case_sources)
  cmake_path(GET source STEM stem)
  run_or_skip(${compiler} ${flags} -w -DPROBE_PLAIN -o ${stem}.plain.o -c ${end_of_options}
    "${source}")
  list(APPEND plain_objects ${stem}.plain.o)
endforeach()
if(NOT "linker" IN_LIST lacking_features)
  make_commands(plain ${plain_objects})
  run_or_skip(${link_command})
  run_or_skip(${run_command} ${case_arguments})
  set(expected_trace "${stdout}")
endif()

set(lowered_objects "${driver_directory}/lowered.o")
foreach(source IN LISTS case_sources)
  compile_lowered("${source}" object ${flags})
  list(APPEND lowered_objects "${object}")
endforeach()
if(NOT "linker" IN_LIST lacking_features)
  make_commands(lowered ${lowered_objects})
  run(${link_command})
  run(${run_command} ${case_arguments})
  file(WRITE "${WORK_DIR}/lowered.trace" "${stdout}")
  if(NOT stdout STREQUAL expected_trace)
    run("${case_reference}" ${case_flags} ${feature_flags} -w -DPROBE_PLAIN -pthread ${case_sources}
      "${CMAKE_CURRENT_LIST_DIR}/../conformance/driver.cpp" -o host)
    run(./host ${case_arguments} STDOUT_TO host.trace)
    expect_same_files(host.trace lowered.trace)
  endif()
endif()
file(REMOVE_RECURSE "${WORK_DIR}")
