# Compares the tool's diagnostics for CASE with the file NAME.expected beside it: the location,
# severity and text of each, and every fix-it. FERMATA_UPDATE_EXPECTED=1 in the environment rewrites
# that file instead.
#
# NAME.cpp must be rejected, leave no output, and have errors on exactly its `// error` lines.
# NAME.sh runs in an empty directory, where its `fermata` prints each command and exit status.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Commands.cmake")

cmake_path(GET CASE FILENAME case_file)
cmake_path(GET CASE PARENT_PATH case_directory)
cmake_path(REPLACE_EXTENSION CASE .expected OUTPUT_VARIABLE expected_file)

if(CASE MATCHES "\\.sh$")
  set(ENV{FERMATA} "${TOOL}")
  run(bash -eu -c [[
    fermata() {
      echo "$ fermata $*"
      local status=0
      "$FERMATA" "$@" 2>&1 || status=$?
      echo "exit status $status"
    }
    source "$0"
  ]] "${CASE}")
  string(REPLACE "${WORK_DIR}/" "" diagnostics "${stdout}${stderr}")
else()
  include("${CMAKE_CURRENT_LIST_DIR}/Case.cmake")
  run("${TOOL}" "${case_file}" -o "${WORK_DIR}/rejected.cpp" --
    ${case_flags} -fdiagnostics-parseable-fixits IN_FOLDER "${case_directory}" EXIT_STATUS 1)
  expect_no_file(rejected.cpp)
  set(diagnostics "${stderr}")

  string(REGEX MATCHALL "\n${case_file}:[0-9]+:[0-9]+: error" error_lines "\n${diagnostics}")
  list(TRANSFORM error_lines REPLACE "^[^:]*:([0-9]+):.*$" "\\1")
  list(REMOVE_DUPLICATES error_lines)
  list(SORT error_lines COMPARE NATURAL)
  if(NOT error_lines STREQUAL case_error_lines)
    fail("Expected errors on the lines ${case_error_lines}, got: ${error_lines}" "${diagnostics}")
  endif()
endif()

# Source excerpts repeat the location, and locations in headers change with their version.
string(REGEX REPLACE "\n( +[0-9]* \\||In file included from|[0-9]+ errors? generated|usage:)[^\n]*" ""
  diagnostics "\n${diagnostics}")
string(REGEX REPLACE "\n/[^:\n]*:[0-9]+:[0-9]+:" "\n<header>:" diagnostics "${diagnostics}")
string(SUBSTRING "${diagnostics}" 1 -1 diagnostics)

if("$ENV{FERMATA_UPDATE_EXPECTED}")
  file(WRITE "${expected_file}" "${diagnostics}")
else()
  file(WRITE "${WORK_DIR}/actual.txt" "${diagnostics}")
  expect_same_files("${expected_file}" actual.txt)
endif()
