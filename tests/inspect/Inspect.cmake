cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Lowering.cmake")

file(COPY "${CMAKE_CURRENT_LIST_DIR}/fixtures/shapes.cpp" DESTINATION "${WORK_DIR}")

macro(inspect)
  run("${TOOL}" inspect shapes.cpp ${ARGN})
endmacro()

# The arguments lead to a value in the JSON of the first function that was printed.
function(expect_json expected)
  string(JSON actual GET "${stdout}" functions 0 ${ARGN})
  string(REGEX REPLACE "[ \n]+" " " actual "${actual}")
  expect_equal("${actual}" "${expected}")
endfunction()

function(test_text_shows_states_and_reasons)
  inspect(--function branching)
  foreach(line IN ITEMS
      "app::branching at shapes.cpp:16: a state machine"
      "Step<int> branching_fermata\\(fermata::abi::Call fm_caller, int fm_n_in\\)"
      "0 +16 +\\(entry\\) +1\n"
      "1 +17 +leaf\\(\\) +2, 3, return +n\n"
      "2 +20 +leaf\\(\\) +3, return +guard, n, early\n"
      "3 +22 +leaf\\(\\) +3, return +n, early\n"
      "0 +24 +guard +app::Guard +2 +destroyed after the call at line 20"
      "early +int +3 +used at line 23, after the call at line 22")
    expect_match("${stdout}" "${line}")
  endforeach()
endfunction()

function(test_text_is_coloured_only_on_a_terminal)
  string(ASCII 27 escape)
  inspect(--function leaf)
  string(FIND "${stdout}" "${escape}" position)
  expect_equal(${position} -1)
  run(env TERM=xterm script -qec "'${TOOL}' inspect shapes.cpp --function leaf" /dev/null)
  expect_match("${stdout}" "${escape}.[0-9;]+mapp::leaf")
endfunction()

function(test_template_shows_each_instantiation)
  inspect(--function app::generic --format json)
  expect_json("app::generic<char>(char)" instances 0 name)
  expect_json("app::generic<long double>(long double)" instances 1 name)
  expect_json(1 instances 0 frame 0 size)
  expect_json(16 instances 1 frame 0 size)
  expect_json(parameter instances 1 frame 0 kind)
endfunction()

function(test_stack_bound_has_a_path_or_an_obstacle)
  inspect()
  foreach(line IN ITEMS
      "at most [0-9]+ bytes, by app::uses_generic\\(\\) > app::generic<long double>\\(long double\\) > app::branching"
      "no bound, because of app::recursive\\(int\\) > app::recursive\\(int\\): recursion"
      "because of app::external\\(\\): 'elsewhere\\(int\\)' is defined in another file"
      "because of app::erased[^\n]*: a virtual call of 'fermata::Function"
      "because of app::Source::twice\\(\\): a virtual call of 'app::Source::next\\(\\)'")
    expect_match("${stdout}" "${line}")
  endforeach()
endfunction()

function(test_lambdas_go_by_the_function_around_them)
  inspect(--function plain --format json)
  expect_json("lambda in plain" name)
  expect_json("app::leaf()" states 1 call)
endfunction()

function(test_graphviz_reads_the_users_text_as_text)
  inspect(--function quoting --format dot -o quoting.dot)
  run(dot -Tsvg quoting.dot)
  expect_match("${stdout}" [=[text\(&quot.&lt./script&gt.&lt.b&gt.&amp.lt.\\\\\\&quot.é&quot.\)]=])
  expect_match("${stdout}" "state0&#45.&gt.state1.*state1&#45.&gt.return")
endfunction()

function(test_code_is_formatted_and_has_no_line_directives)
  inspect(--function branching --format code)
  expect_match("${stdout}" "^fermata::abi::Step<int> branching_fermata[^#]*\n    int early;\n[^#]*}\n$")
endfunction()

function(test_mistakes_get_helpful_errors)
  inspect(--function brnching EXIT_STATUS 1)
  expect_match("${stderr}" "no suspend function named 'brnching'. the nearest are 'app::branching'")
  inspect(--format yaml EXIT_STATUS 2)
  expect_match("${stderr}" "unknown format 'yaml'. the formats are text, json, dot, html and code")
  inspect(-o shapes.cpp EXIT_STATUS 2)
  run("${TOOL}" shapes.cpp -o out.cpp --format json EXIT_STATUS 2)
  run(env PATH=/nowhere "${TOOL}" inspect shapes.cpp --format html -o page.html EXIT_STATUS 1)
  expect_match("${stderr}" "needs Graphviz")
  expect_no_file(page.html)
endfunction()

function(test_flags_come_from_a_compilation_database)
  file(WRITE "${WORK_DIR}/sized.cpp"
    "[[suspend]] void use(char*);\n[[suspend]] void f() { char bytes[SIZE]; use(bytes); }\n")
  file(WRITE "${WORK_DIR}/compile_commands.json" "[{\"directory\": \"${WORK_DIR}\",
    \"file\": \"sized.cpp\", \"arguments\": [\"${GCC}\", \"-DSIZE=96\", \"-c\", \"sized.cpp\"]}]")
  run("${TOOL}" inspect sized.cpp -p . --format json)
  expect_json(96 instances 0 frame 0 size)
endfunction()

function(test_frame_limit_names_the_slots_to_blame)
  run("${TOOL}" shapes.cpp -o limited.cpp -- -DFERMATA_MAX_FRAME=56)
  run("${TOOL}" shapes.cpp -o free.cpp)
  expect_same_files(free.cpp limited.cpp)
  run("${TOOL}" shapes.cpp -o out.cpp -- -DFERMATA_MAX_FRAME=47 EXIT_STATUS 1)
  expect_match("${stderr}" "shapes.cpp:16:17: error: the frame of 'app::branching\\(int\\)' takes 48 bytes")
  expect_match("${stderr}" "note: 'guard' \\(line 19\\) takes 24 bytes: destroyed after")
  expect_no_file(out.cpp)
  run("${TOOL}" shapes.cpp -o out.cpp -- -DFERMATA_MAX_FRAME=1KB EXIT_STATUS 1)
  expect_match("${stderr}" "must be a number of bytes")
endfunction()

function(test_readme_shows_what_inspect_prints)
  set(sample sum_loop.cpp --function sum IN_FOLDER "${PROJECT_DIR}/samples")
  run("${TOOL}" inspect ${sample})
  file(READ "${PROJECT_DIR}/README.md" readme)
  string(FIND "${readme}" "${stdout}" position)
  if(position EQUAL -1)
    fail("README.md does not quote this." "${stdout}")
  endif()
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
