# Sanitizers and gcov speak of the lines that the user wrote.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Lowering.cmake")

file(WRITE "${WORK_DIR}/program.cpp" [=[
#include <fermata/continuation.hpp>
fermata::Continuation<int> waiter;
[[suspend]] int sum(int count, int* stale) {
  int total = 0;
  for (int i = 0; i < count; ++i) {
    const int got = fermata::suspend_coroutine<int>([](auto next) { waiter = next; });
    total += got;
    if (got < 0) {
      total = *stale;
    }
  }
  return total;
}
int main(int argc, char**) {
  int* stale = new int;
  fermata::start_coroutine([=] { return sum(3, stale); }, [](auto) {});
  delete stale;
  for (int i = 0; i < 3; ++i) waiter.resume(2 - argc * argc);
}
]=])
run("${TOOL}" program.cpp -o lowered.cpp -- -std=c++17)
set(build ${compiler} -std=c++17 -g "-I${PROJECT_DIR}/runtime/include" lowered.cpp -o lowered)

function(test_sanitizer_names_the_source_line)
  run(${build} -fsanitize=address)
  run(./lowered bad EXIT_STATUS 1)
  expect_match("${stderr}" "heap-use-after-free.*#0 [^\n]*program\\.cpp:9\n")
endfunction()

function(test_gcov_counts_the_source_lines)
  run(${build} --coverage)
  run(./lowered)
  run(gcov --stdout lowered.gcda)
  expect_match("${stdout}" " 3: +7: +total \\+= got")
  expect_match("${stdout}" "#####: +9: +total = \\*stale")
  expect_match("${stdout}" " 1: +12: +return total")
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
