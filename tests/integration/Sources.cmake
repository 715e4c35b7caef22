# Lowers and builds a main.cpp that a test writes into WORK_DIR.
include("${CMAKE_CURRENT_LIST_DIR}/../support/Commands.cmake")

set(runtime_flags "-I${PROJECT_DIR}/runtime/include" -pthread)

# `text` defines the suspend function `int result()`, whose value the program prints.
function(write_main text)
  file(WRITE "${WORK_DIR}/main.cpp" "${text}" [=[
#include <cstdio>
#include <fermata/continuation.hpp>
int main() {
  fermata::start_coroutine([] { return result(); },
                           [](fermata::Result<int> got) { std::printf("%d", got.value()); });
}
]=])
endfunction()

# Further arguments are compile flags.
function(expect_result compiler expected)
  run("${TOOL}" main.cpp -o generated/out.cpp --compiler "${compiler}" -- ${ARGN})
  run(${CCACHE} "${compiler}" ${runtime_flags} ${ARGN} -c generated/out.cpp)
  run("${compiler}" ${runtime_flags} ${ARGN} out.o -o app)
  run(./app)
  expect_equal("${stdout}" "${expected}")
endfunction()

file(MAKE_DIRECTORY "${WORK_DIR}/generated")
