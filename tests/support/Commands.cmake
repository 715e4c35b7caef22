# What script tests run commands and check results with. Including it empties WORK_DIR, where
# commands run; the files stay afterwards, so that a failure can be looked into.
include_guard(GLOBAL)

file(REMOVE_RECURSE "${WORK_DIR}")
file(MAKE_DIRECTORY "${WORK_DIR}")
set(ENV{LC_ALL} C)
set(ENV{ASAN_OPTIONS} detect_stack_use_after_return=1)

# Details are printed on their own because FATAL_ERROR would reflow them.
function(fail reason details)
  string(SUBSTRING "${details}" 0 6000 details)
  message(NOTICE "${details}")
  message(FATAL_ERROR "${reason}\nThe test's files are in ${WORK_DIR}")
endfunction()

# run(<command>... [EXIT_STATUS <n>] [IN_FOLDER <folder>] [STDOUT_TO <file>])
#
# Fails unless the command ends with the status, 0 by default. Sets `stdout` and `stderr`.
function(run)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "EXIT_STATUS;IN_FOLDER;STDOUT_TO" "")
  if(NOT DEFINED arg_EXIT_STATUS)
    set(arg_EXIT_STATUS 0)
  endif()
  if(NOT DEFINED arg_IN_FOLDER)
    set(arg_IN_FOLDER "${WORK_DIR}")
  endif()
  set(stdout "")
  set(capture OUTPUT_VARIABLE stdout)
  if(DEFINED arg_STDOUT_TO)
    set(capture OUTPUT_FILE "${WORK_DIR}/${arg_STDOUT_TO}")
  endif()

  # The timeout only keeps a miscompiled loop from running for ever.
  if(NOT DEFINED run_timeout)
    set(run_timeout 300)
  endif()
  execute_process(COMMAND ${arg_UNPARSED_ARGUMENTS} WORKING_DIRECTORY "${arg_IN_FOLDER}"
    RESULT_VARIABLE status ${capture} ERROR_VARIABLE stderr TIMEOUT ${run_timeout})
  if(NOT status STREQUAL arg_EXIT_STATUS)
    list(JOIN arg_UNPARSED_ARGUMENTS " " command)
    fail("Expected exit status ${arg_EXIT_STATUS}, got: ${status}" "${command}\n${stderr}${stdout}")
  endif()
  set(stdout "${stdout}" PARENT_SCOPE)
  set(stderr "${stderr}" PARENT_SCOPE)
endfunction()

function(expect_equal actual expected)
  if(NOT actual STREQUAL expected)
    fail("The texts differ." "expected: ${expected}\nactual:   ${actual}")
  endif()
endfunction()

function(expect_match text pattern)
  if(NOT text MATCHES "${pattern}")
    fail("Nothing matches: ${pattern}" "${text}")
  endif()
endfunction()

function(expect_no_file path)
  cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${WORK_DIR}")
  if(EXISTS "${path}")
    fail("A file was left behind." "${path}")
  endif()
endfunction()

function(expect_same_files expected actual)
  execute_process(COMMAND diff -u "${expected}" "${actual}" WORKING_DIRECTORY "${WORK_DIR}"
    RESULT_VARIABLE status OUTPUT_VARIABLE difference ERROR_VARIABLE difference)
  if(NOT status EQUAL 0)
    fail("${actual} differs from ${expected}." "${difference}")
  endif()
endfunction()
