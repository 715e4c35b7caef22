# Editors and linters read the original sources, with the flags in compile_commands.json.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Projects.cmake")

function(expect_clean source)
  run(clangd-22 "--check=${source_dir}/${source}" "--compile-commands-dir=${binary_dir}"
    --check-locations=false)
  expect_match("${stderr}" "Compile command from CDB.*All checks completed, 0 errors")
  run(clang-tidy-22 -p "${binary_dir}" "--config={Checks: 'misc-static-assert'}"
    --warnings-as-errors=* "${source_dir}/${source}")
endfunction()

# BASE is a definition of main.cpp alone, and an unknown attribute would be an error.
function(test_flags_of_the_source)
  copy_project(incremental)
  configure_project(${checkout_options} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    "-DCMAKE_CXX_FLAGS=-Wall -Werror")
  expect_clean(main.cpp)
endfunction()

function(test_precompiled_headers)
  copy_project(forced)
  file(READ "${source_dir}/CMakeLists.txt" text)
  string(REGEX REPLACE "add_executable\\(included.*" "" text "${text}")
  file(WRITE "${source_dir}/CMakeLists.txt" "${text}")
  configure_project(${checkout_options} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
  expect_clean(main.cpp)
endfunction()

function(test_late_sources)
  copy_project(late)
  configure_project(${checkout_options} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
  expect_clean(libraries/listed.cpp)
  expect_clean(added_later.cpp)
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
