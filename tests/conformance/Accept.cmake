# Builds CASE as plain C++, and lowered in CONFIGURATION. Both must print the same trace.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Lowering.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Case.cmake")

set(plain_objects "${DRIVERS_DIR}/driver.plain/driver.o")
set(lowered_objects "${DRIVERS_DIR}/driver.${CONFIGURATION}/driver.o")
foreach(source IN LISTS case_sources)
  cmake_path(GET source STEM stem)
  run(${CCACHE} "${case_reference}" ${case_flags} -w -DPROBE_PLAIN -c "${source}" -o ${stem}.plain.o)
  list(APPEND plain_objects ${stem}.plain.o)
  compile_lowered("${source}" object ${case_flags})
  list(APPEND lowered_objects "${object}")
endforeach()

run("${GCC}" -pthread ${plain_objects} -o plain)
run(./plain ${case_arguments} STDOUT_TO plain.trace)
run(${compiler} ${lowered_objects} -o lowered)
run(./lowered ${case_arguments} STDOUT_TO lowered.trace)
expect_same_files(plain.trace lowered.trace)

# A full run would otherwise leave gigabytes of sanitized programs.
file(REMOVE_RECURSE "${WORK_DIR}")
