# The tests that a platform names in TESTS.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Platform.cmake")

# The program and the plugins that test shared libraries on ELF.
function(test_dll)
  set(sources "${PROJECT_DIR}/tests/program_cases/defaults/shared_library")
  set(flags "-I${fixtures}/windows" -O0)
  compile_lowered("${sources}/library.cpp" library ${platform_flags} ${flags})
  foreach(name IN ITEMS first second)
    run(${compiler} -shared "${library}" -Wl,--gc-sections -s -o ${name}.dll)
  endforeach()
  build_program("${sources}/main.cpp" ${flags})
  run(${run_command} first.dll)

  make_commands(plain_host ${flags} "${sources}/plain_host.cpp")
  run(${link_command})
  run(${run_command} first.dll second.dll)
endfunction()

function(test_msvc_flags)
  set(source "${fixtures}/msvc/flags.cpp")
  set(flags /DSTEP=2 /D REMOVED /UREMOVED "/I${fixtures}/msvc/include" /FIforced.hpp /std:c++20)
  compile_lowered("${source}" object ${platform_flags} ${flags})

  # The compiler and the flags come from a database, with those that name outputs.
  string(JOIN "\", \"" arguments ${compiler} /nologo /TP ${platform_flags} ${flags} /showIncludes
    -clang:-MD -clang:-MFunexpected.d /Founexpected.obj /Fdunexpected.pdb -c -- "${source}")
  file(WRITE "${WORK_DIR}/compile_commands.json"
    "[{\"directory\": \"${WORK_DIR}\", \"file\": \"${source}\", \"arguments\": [\"${arguments}\"]}]")
  run("${TOOL}" "${source}" -o from_database.cpp -p .)
  expect_same_files(flags.fermata.cpp from_database.cpp)
  file(GLOB unexpected_files "${WORK_DIR}/unexpected.*")
  expect_equal("${unexpected_files}" "")

  # With no compiler, the flags themselves tell their syntax.
  run("${TOOL}" "${source}" -o from_flags.cpp -- ${platform_flags} ${flags})
  compile_with_warnings(from_flags.cpp from_flags.o "${platform_flags};${flags}" warnings)
  expect_equal("${warnings}" "")
endfunction()

function(test_javascript_exit)
  build_program("${fixtures}/javascript_exit.cpp")
  run(${run_command} return EXIT_STATUS 3)
  expect_equal("${stdout}" "destroyed the statics\n")
  run(${run_command} succeed)
  expect_equal("${stdout}" "destroyed the statics\n")
  run(${run_command} throw EXIT_STATUS 1)
  expect_match("${stderr}" "exiting due to exception")
  run(${run_command} block EXIT_STATUS 1)
  expect_match("${stderr}" "fatal error: deadlock: no promise or callback can run")
endfunction()

function(test_documented_example)
  file(READ "${PROJECT_DIR}/docs/platforms.md" page)
  string(REGEX MATCH "```cpp\n([^`]*)```" block "${page}")
  file(WRITE "${WORK_DIR}/example.cpp" "${CMAKE_MATCH_1}")
  list(APPEND ${PLATFORM}_LINK_FLAGS -O3)  # it renames and removes JavaScript functions
  build_program("${WORK_DIR}/example.cpp")
  run(${run_command})
  expect_equal("${stdout}" "42\n")
endfunction()

function(test_interrupts)
  foreach(is_users IN ITEMS 0 1)
    build_program("${fixtures}/interrupts.cpp" -DFERMATA_USER_CRITICAL_SECTION=${is_users})
    run(${run_command})
    expect_equal("${stdout}" "received 2000 and 2000, resumed 100, user's section ${is_users}\n")
  endforeach()
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
