cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Projects.cmake")

copy_project(consumer)

function(expect_configure_error commands pattern)
  file(APPEND "${source_dir}/CMakeLists.txt" "${commands}\n")
  configure_project(-DWAY=add_subdirectory ${checkout_options} EXIT_STATUS 1)
  string(REGEX REPLACE "[ \n]+" " " unwrapped "${stderr}")
  expect_match("${unwrapped}" "${pattern}")
endfunction()

function(test_unknown_target)
  expect_configure_error("fermata_transform(typo)" "no target named \"typo\"")
endfunction()

function(test_sources_without_keyword)
  expect_configure_error("fermata_transform(app main.cpp)" "usage: fermata_transform")
endfunction()

function(test_interface_library)
  expect_configure_error("add_library(headers INTERFACE)\nfermata_transform(headers)"
    "\"headers\" compiles no sources")
endfunction()

function(test_source_of_no_target)
  expect_configure_error("fermata_transform(app SOURCES typo.cpp)"
    "not C\\+\\+ sources of \"app\": .*typo\\.cpp")
endfunction()

function(test_cross_build_without_a_tool)
  configure_project(-DWAY=add_subdirectory "-DFERMATA_CHECKOUT=${PROJECT_DIR}"
    -DCMAKE_SYSTEM_NAME=Linux EXIT_STATUS 1)
  expect_match("${stderr}" "FERMATA_EXECUTABLE")
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
