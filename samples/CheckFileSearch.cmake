cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../tests/support/Commands.cmake")

set(expected "")
foreach(number RANGE 100 299)
  file(WRITE "${WORK_DIR}/tree/${number}/notes.txt" "hay\na needle\nhay")
  list(APPEND expected "tree/${number}/notes.txt:2: a needle")
endforeach()

run("${PROGRAM}" needle tree)
string(REGEX MATCHALL "[^\n]+" found "${stdout}")
list(SORT found)
expect_equal("${found}" "${expected}")

run("${PROGRAM}" needle tree 2)
expect_match("${stdout}" "^[^\n]+: a needle\n[^\n]+: a needle\n$")

run("${PROGRAM}" needle missing EXIT_STATUS 1)
expect_match("${stderr}" "^file_search: .*missing")
run("${PROGRAM}" needle tree few EXIT_STATUS 2)
