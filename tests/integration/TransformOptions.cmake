# Behavior of fermata_transform that one generator is enough to test.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Projects.cmake")

function(test_tool_flags_reach_the_tool_alone)
  copy_project(incremental)
  replace_in_source(CMakeLists.txt "fermata_transform(app)"
    "fermata_transform(app TOOL_FLAGS -fdelayed-template-parsing $<$<CONFIG:Debug>:-DFOR_TOOL>)")
  file(APPEND "${source_dir}/user.cpp" [[
#if defined(__FERMATA_TOOL__) != defined(FOR_TOOL)
#error only the tool must get FOR_TOOL
#endif
]])
  configure_project(${checkout_options})
  build_project()
  expect_program_prints(app 11)
endfunction()

function(test_compile_commands_have_no_launcher)
  copy_project(late)
  configure_project(${checkout_options} -DCMAKE_CXX_COMPILER_LAUNCHER=)
  run(ninja -C "${binary_dir}" -t commands app)
  string(REGEX MATCHALL "[^\n]* -c [^\n]*" commands "${stdout}")
  expect_match("${commands}" "unity_0_cxx.*main\\.fermata\\.cpp")
  foreach(command IN LISTS commands)
    string(FIND "${command}" "${GCC} " compiler_index)
    expect_equal(${compiler_index} 0)
  endforeach()
endfunction()

function(test_lowered_source_uses_the_precompiled_header)
  copy_project(consumer)
  file(APPEND "${source_dir}/CMakeLists.txt" [[
target_precompile_headers(app PRIVATE <fermata/fermata.hpp>)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -H)
]])
  configure_project(-DWAY=add_subdirectory ${checkout_options} -DCMAKE_CXX_COMPILER_LAUNCHER=)
  build_project()
  expect_match("${build_log}" "\n! [^\n]*cmake_pch\\.hxx\\.gch")
  expect_program_prints(app 42)
endfunction()

function(test_automoc_without_qt)
  copy_project(incremental)
  configure_project(${checkout_options} -DCMAKE_AUTOMOC=ON)
  build_project()
  expect_program_prints(app 11)
endfunction()

function(test_static_libraries_that_link_each_other)
  copy_project(late)
  file(APPEND "${source_dir}/libraries/CMakeLists.txt"
    "target_link_libraries(whole PRIVATE partly)\ntarget_link_libraries(partly PRIVATE whole)\n")
  configure_project(${checkout_options})
  build_project()
  expect_program_prints(app "1 2 3 4 5")
endfunction()

function(test_expressions_that_compute_several_sources)
  copy_project(late)
  file(WRITE "${source_dir}/app/unused.cpp" "#error The filter excludes this source.\n")
  file(RENAME "${source_dir}/app/computed.cpp" "${source_dir}/app/computed (c++).cpp")
  file(WRITE "${source_dir}/app/CMakeLists.txt" [[
add_library(lists INTERFACE)
set_property(TARGET lists PROPERTY APP_SOURCES "computed (c++).cpp" unused.cpp)
set_source_files_properties("computed (c++).cpp" PROPERTIES COMPILE_DEFINITIONS OFFSET=3)
add_executable(app "$<REMOVE_DUPLICATES:main.cpp;../app/inherited.cpp;main.cpp>"
  "$<FILTER:$<TARGET_PROPERTY:lists,APP_SOURCES>,EXCLUDE,unused>")
target_link_libraries(app PRIVATE whole partly)
fermata_transform(app)
]])
  configure_project(${checkout_options})
  build_project()
  expect_program_prints(app "1 2 3 4 5")
  expect_nothing_to_build()
endfunction()

# The project transforms a target with generated headers after its directory has ended.
function(copy_project_with_late_call)
  file(COPY "${fixtures}/generated/" DESTINATION "${source_dir}/inner")
  replace_in_source(inner/CMakeLists.txt [[add_subdirectory("${FERMATA_CHECKOUT}" fermata)]] "")
  replace_in_source(inner/CMakeLists.txt "fermata_transform(app)" "")
  file(WRITE "${source_dir}/CMakeLists.txt" [[
cmake_minimum_required(VERSION 3.20)
project(Outer C CXX)
add_subdirectory(inner)
add_subdirectory("${FERMATA_CHECKOUT}" fermata)
fermata_transform(app)
]])
endfunction()

function(test_generated_headers_of_another_directory)
  copy_project_with_late_call()
  configure_project(${checkout_options})
  build_project(--target app)
  expect_program_prints(app 3)
  replace_in_source(inner/listed.hpp.in "return 1" "return 5")
  build_project()
  expect_program_prints(app 7)
  expect_nothing_to_build()
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
