cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Projects.cmake")

function(expect_rebuild_lowers expected)
  build_project()
  expect_equal("${lowered}" "${expected}")
endfunction()

# The project's sources hold the checks: each stops with #error if the tool misses a flag.
function(test_flags_and_sources)
  copy_project(flags)
  configure_project(${checkout_options} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
  build_project()
  list(REMOVE_ITEM lowered release_only.cpp)  # it would stop the build if the tool read it
  expect_equal("${lowered}" "../my build/generated.cpp;debug_only.cpp;first/same.cpp;\
library/archive.cpp;library/listed.cpp;library/objects.cpp;main.cpp;second/same.cpp")
  expect_program_prints(app "1 2 3 4 5 6 7 8 9 say \"a b\"; twice")
  expect_nothing_to_build()

  # An editor finds the original source, with flags that parse it.
  file(STRINGS "${binary_dir}/compile_commands.json" commands REGEX "-c .*my project/main\\.cpp")
  expect_match("${commands}" "-DFROM_DEPENDENCY.*-DFROM_SOURCE.*-Wno-attributes")
endfunction()

function(test_incremental_rebuilds)
  copy_project(incremental)
  configure_project(${checkout_options})
  expect_rebuild_lowers("main.cpp;user.cpp")
  expect_program_prints(app 11)
  expect_rebuild_lowers("")

  configure_project()
  expect_rebuild_lowers("")

  file(WRITE "${source_dir}/step.hpp" "[[suspend]] inline int step() { return 2; }\n")
  expect_rebuild_lowers(user.cpp)
  expect_program_prints(app 12)

  # The output comes out the same, and must not look stale for ever after.
  file(TOUCH "${source_dir}/main.cpp")
  expect_rebuild_lowers(main.cpp)
  expect_rebuild_lowers("")

  configure_project(-DBASE=20)
  expect_rebuild_lowers(main.cpp)
  expect_program_prints(app 22)

  file(WRITE "${source_dir}/user.cpp" "[[suspend]] int use() { return missing; }\n")
  expect_build_error("my project/user\\.cpp:1:32: error")

  file(REMOVE "${source_dir}/step.hpp")
  file(WRITE "${source_dir}/user.cpp" "[[suspend]] int use() { return 3; }\n")
  expect_rebuild_lowers(user.cpp)
  expect_program_prints(app 23)
  expect_rebuild_lowers("")

  build_project(--target clean)
  expect_rebuild_lowers("main.cpp;user.cpp")
endfunction()

function(test_odd_directory_names)
  set(source_dir "${WORK_DIR}/sourcé (it's) $1 & co")
  set(binary_dir "${WORK_DIR}/büild (it's) $1 & co")
  copy_project(incremental)
  configure_project(${checkout_options})
  build_project()
  expect_program_prints(app 11)
endfunction()

function(test_generated_headers)
  copy_project(generated)
  configure_project(${checkout_options})
  expect_rebuild_lowers("main.cpp;other.cpp")
  expect_program_prints(app 3)

  file(WRITE "${source_dir}/listed.hpp.in" "[[suspend]] inline int listed() { return 5; }\n")
  expect_rebuild_lowers(main.cpp)
  expect_program_prints(app 7)
  expect_nothing_to_build()
endfunction()

function(test_late_inherited_and_computed_sources)
  copy_project(late)
  configure_project(${checkout_options})
  build_project()
  expect_program_prints(app "1 2 3 4 5")
  expect_nothing_to_build()

  file(WRITE "${source_dir}/base.hpp" "[[suspend]] inline int base() { return 10; }\n")
  build_project()
  expect_program_prints(app "11 12 13 14 15")
  expect_nothing_to_build()
endfunction()

function(test_suspend_functions_in_forced_headers)
  copy_project(forced)
  foreach(compiler IN ITEMS "${GCC}" "${CLANG}")
    file(REMOVE_RECURSE "${binary_dir}")
    configure_project(${checkout_options} "-DCMAKE_CXX_COMPILER=${compiler}")
    build_project()
    expect_program_prints(precompiled "forced 7")
    expect_program_prints(included "forced 7")
    expect_nothing_to_build()
  endforeach()
endfunction()

function(test_conditional_sources)
  copy_project(incremental)
  file(RENAME "${source_dir}/user.cpp" "${source_dir}/user #1.cpp")
  file(WRITE "${source_dir}/unused.cpp" "#error no configuration has this source\n")
  replace_in_source(CMakeLists.txt "main.cpp user.cpp"
    [["$<IF:$<CONFIG:Debug>,main.cpp;step.hpp,unused.cpp>" "$<$<CONFIG:Debug>:step.hpp;user #1.cpp>"]])
  configure_project(${checkout_options})
  build_project()
  expect_program_prints(app 11)
  expect_nothing_to_build()
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
