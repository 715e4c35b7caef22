# Debugs a lowered program with gdb and scripts/fermata-gdb.py, and checks its own backtraces.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Lowering.cmake")

compile_lowered("${CMAKE_CURRENT_LIST_DIR}/fixtures/debuggee.cpp" object -std=c++17 -g)
run(${compiler} "${object}" -o program)

function(debug)
  list(JOIN ARGN "\n" commands)
  file(WRITE "${WORK_DIR}/commands" "source ${PROJECT_DIR}/scripts/fermata-gdb.py\n${commands}\n")
  run(gdb -quiet -batch -nx -x commands ./program)
  set(stdout "${stdout}" PARENT_SCOPE)
endfunction()

set(locals "( +[a-z]+ = [^\n]*\n)*")
set(in_read "#0 Reader::read at [^\n]*debuggee.cpp:")
set(callers "${locals} *#1 middle at [^\n]*:33\n${locals} *#2 lambda in main at [^\n]*:41\n")
set(print_locals "print count" "print corner" "print origin" "print scale")
set(objects "{x = 2, y = 4}\n[^\n]*{x = 1, y = 2}\n[^\n]*: 3\n")

debug("break debuggee.cpp:23" run ${print_locals} "fermata backtrace")
expect_match("${stdout}" "\n23\t +const int got[^\n]*\n.1 = 7\n[^\n]*${objects}")
expect_match("${stdout}" "${in_read}23\n${callers}")

debug("break debuggee.cpp:25" run ${print_locals} "fermata backtrace" next)
expect_match("${stdout}" "\n.1 = 12\n[^\n]*${objects}")
expect_match("${stdout}" "${in_read}25\n${callers}26\t +return base")

debug("break debuggee.cpp:47" run "fermata backtrace waiter")
expect_match("${stdout}" "${in_read}23\n${callers}")
foreach(local IN ITEMS "origin = {x = 1, y = 2}" "scale = 3" "corner = {x = 2, y = 4}" "count = 7"
                       "padding = \"in the next segment\"" "reader = {base = 100}" "ratio = 1.5")
  expect_match("${stdout}" "${local}")
endforeach()

debug("break debuggee.cpp:47" run "fermata jobs")
expect_match("${stdout}" "\njob: running or ready\n  job \"worker\": suspended\n +${in_read}23\n")

# Stepping leads into the callee's body, and never stops in the runtime.
string(REPEAT "step;frame;" 8 steps)
debug("break debuggee.cpp:33" run delete ${steps})
expect_match("${stdout}" "\n20\t +int count = 7")
if(stdout MATCHES "\n#0 [^\n]*/fermata/abi/")
  fail("A step ended in the runtime." "${stdout}")
endif()

run(./program)
set(waiting "in Reader::read\\(Point&&, int const&\\), at line 23\n *in middle\\(double\\), at line 33\n")
set(lambda " *in a lambda in main, at line 41\n")
expect_match("${stdout}" "^${waiting}${lambda}job \"worker\" waits for a continuation\n +${waiting}")
expect_match("${stdout}" "\nin middle\\(double\\), at line 34\n${lambda}139\njob \"worker\" has completed")
