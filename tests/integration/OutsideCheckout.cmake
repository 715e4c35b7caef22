# Projects.cmake, with a temporary WORK_DIR outside the checkout.
execute_process(COMMAND mktemp -d OUTPUT_VARIABLE WORK_DIR OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
include("${CMAKE_CURRENT_LIST_DIR}/Projects.cmake")

function(run_test_function)
  cmake_language(CALL ${TEST_FUNCTION})
  file(REMOVE_RECURSE "${WORK_DIR}")
endfunction()
