# The bound of a StaticStack across the libraries of a project, and after edits.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../integration/Projects.cmake")

set(fixtures "${CMAKE_CURRENT_LIST_DIR}/fixtures")

function(test_sizes_follow_edits)
  copy_project(stacks)
  configure_project(${checkout_options})
  build_project()
  run(./app)
  string(STRIP "${stdout}" size)
  expect_nothing_to_build()

  replace_in_source(leaf.cpp "[16]" "[80]")
  build_project()
  expect_match("${lowered}" "^[0-9a-f]+\\.fermata\\.cpp$")  # a generator expression names leaf.cpp
  math(EXPR size "${size} + 64")
  expect_program_prints(app ${size})
  expect_nothing_to_build()

  replace_in_source(middle.cpp "  leaf();" "  leaf();  // of the same size")
  build_project()
  expect_equal("${lowered}" middle.cpp)
  string(REGEX MATCH "Building[^\n]*main" needless "${build_log}")
  expect_equal("${needless}" "")

  replace_in_source(main.cpp "#define SIZE" "#define SIZE 128")
  expect_build_error("needs ${size} bytes, but its StaticStack has 128")
  expect_build_error("needs ${size} bytes")
  replace_in_source(leaf.cpp "[80]" "[1]")
  build_project()
  expect_program_prints(app 128)
endfunction()

function(test_program_that_is_not_transformed)
  copy_project(stacks)
  file(WRITE "${source_dir}/host/empty.cpp" "")
  file(WRITE "${source_dir}/host/CMakeLists.txt"
    "add_executable(host empty.cpp)\ntarget_link_libraries(host PRIVATE start middle)\n")
  replace_in_source(main.cpp "#define SIZE" "#define SIZE 64")
  file(APPEND "${source_dir}/CMakeLists.txt"
    "add_library(start STATIC main.cpp)\nfermata_transform(start)\nadd_subdirectory(host)\n")
  configure_project(${checkout_options})
  build_project(--target start)
  expect_build_error("but its StaticStack has 64" --target host)
endfunction()

function(test_missing_input_fails_the_check)
  copy_project(stacks)
  configure_project(${checkout_options})
  build_project(--target middle)
  file(GLOB_RECURSE calls_files "${binary_dir}/middle.fermata/*.calls")
  file(REMOVE ${calls_files})
  expect_build_error("cannot read [^\n]*middle.fermata.cpp.calls")
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
