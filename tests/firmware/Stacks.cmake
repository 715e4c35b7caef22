# The bound of a StaticStack, from the command line.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Commands.cmake")

file(COPY "${CMAKE_CURRENT_LIST_DIR}/fixtures/stacks/" DESTINATION "${WORK_DIR}")
set(compile ${CCACHE} "${GCC}" -std=c++17 "-I${PROJECT_DIR}/runtime/include")

function(lower name)
  run("${TOOL}" ${name}.cpp -o ${name}.out.cpp --calls ${name}.calls ${ARGN})
  return(PROPAGATE stderr)
endfunction()

function(write_program text)
  file(WRITE "${WORK_DIR}/one.cpp" "#include \"steps.hpp\"\n${text}")
endfunction()

function(test_several_files_give_the_exact_size)
  foreach(name IN ITEMS main middle leaf unused)
    lower(${name})
  endforeach()
  run(${compile} -c main.out.cpp EXIT_STATUS 1)
  expect_match("${stderr}" "the size of 'stack' depends on other files")

  run("${TOOL}" stacks main.calls middle.calls leaf.calls unused.calls -o sizes.h)
  expect_match("${stdout}" "main.cpp:[0-9]+: ([0-9]+) of ([0-9]+) bytes, by [^\n]* > middle\\(\\) > leaf\\(\\)\n")
  expect_no_file(unused.calls.graph)
  string(REGEX MATCH "[0-9]+ of ([0-9]+)" match "${stdout}")
  set(size ${CMAKE_MATCH_1})
  run(${compile} -include sizes.h main.out.cpp middle.out.cpp leaf.out.cpp -o app)
  run(./app)
  expect_equal("${stdout}" "${size}\n")

  math(EXPR less "${size} - 8")
  lower(main -- -DSIZE=${less})
  run("${TOOL}" stacks main.calls middle.calls leaf.calls -o sizes.h EXIT_STATUS 1)
  expect_match("${stderr}" "main.cpp:[0-9]+: error: this coroutine needs ${size} bytes, but its StaticStack has ${less}\n")
  expect_match("${stderr}" "middle.cpp:3: note: from byte [0-9]+: middle\\(\\)\nleaf.cpp:6: note: from byte [0-9]+: leaf\\(\\)")
  expect_no_file(sizes.h)
  run(${compile} -DSIZE=${less} main.out.cpp middle.out.cpp leaf.out.cpp -o app)
  run(./app EXIT_STATUS 3)
  expect_equal("${stdout}" "a coroutine's stack is too small\n")

  run("${TOOL}" stacks main.calls middle.calls --partial)
  run("${TOOL}" stacks main.calls middle.calls EXIT_STATUS 1)
  expect_match("${stderr}" "no bound: 'leaf\\(\\)' is defined in another file")
  lower(leaf -- -DRECURSIVE)
  run("${TOOL}" stacks main.calls middle.calls leaf.calls EXIT_STATUS 1)
  expect_match("${stderr}" "no bound: recursion\n.*middle\\(\\)\n.*leaf\\(\\)\n.*middle\\(\\)\n")
endfunction()

function(test_one_file_is_refused_at_once)
  write_program([=[
struct Sensor { [[suspend]] virtual void read() = 0; };
fermata::StaticStack<> first, *pointer;
fermata::StaticStack<512> second;
fermata::StaticStack<8> third;
fermata::StaticStack<512, fermata::StackCheck::at_run_time> allowed;
void start(Sensor& sensor, fermata::Function<void()>& erased) {
  loop.start(first, [&] { sensor.read(); });
  loop.start(second, [&] { erased(); });
  loop.start(third, [] {});
  loop.start(second, [] { fermata::StaticStack<> inner; inner.join(); });
  loop.start(allowed, [&] { sensor.read(); });
  fermata::sequence<int, 16>([](auto& yield) { int held[9]{}; yield(held[0]); yield(held[1]); });
}]=])
  lower(one -- -DFERMATA_HAS_HEAP=0 EXIT_STATUS 1)
  expect_no_file(one.out.cpp)
  string(REGEX MATCHALL "[0-9]+: error: [^\n]*" errors "${stderr}")
  expect_match("${errors}" "^8: [^;]*a virtual call of 'Sensor::read\\(\\)';9: [^;]*'fermata::Function[^;]*;10: [^;]*has 8;11: [^;]*holds a StaticStack<>[^;]*;13: [^;]*sequence has 16$")

  write_program("void start(fermata::StaticStack<>& stack);")
  lower(one EXIT_STATUS 1)
  expect_match("${stderr}" "one.cpp:2:21: error: each 'StaticStack<>' is a type of its own")

  write_program("struct Task { fermata::StaticStack<> stack; };")
  run("${TOOL}" --check-plain one.cpp EXIT_STATUS 1)
  expect_match("${stderr}" "includes the StaticStack<> 'Task::stack' but is not lowered")
endfunction()

function(test_bad_input_is_named)
  run("${TOOL}" stacks EXIT_STATUS 2)
  run("${TOOL}" stacks main.cpp -o main.cpp EXIT_STATUS 2)
  run("${TOOL}" main.cpp -o - --calls main.calls EXIT_STATUS 2)
  run("${TOOL}" stacks missing.calls EXIT_STATUS 1)
  expect_match("${stderr}" "cannot read '[^']*missing.calls'")
  run("${TOOL}" stacks main.cpp EXIT_STATUS 1)
  expect_match("${stderr}" "main.cpp' is not a file from --calls")
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
