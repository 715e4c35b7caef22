cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Projects.cmake")

# The arguments go to cmake.
function(expect_qt_project_works)
  copy_project(qt)
  configure_project(${checkout_options} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON ${ARGN})
  build_project()
  expect_program_prints(app 142)
  expect_program_prints(plain 100)
  expect_nothing_to_build()
endfunction()

function(test_automoc)
  expect_qt_project_works()
  file(STRINGS "${binary_dir}/compile_commands.json" commands REGEX "-c .*app/counter\\.cpp")
  expect_match("${commands}" "-DQT_CORE_LIB.*app_autogen/include.*-Wno-attributes")

  # One build must run moc, and then lower its new code.
  replace_in_source(app/counter.h "advance()" "increment()")
  replace_in_source(app/main.cpp [["advance"]] [["increment"]])
  build_project()
  expect_program_prints(app 142)
endfunction()

function(test_automoc_from_another_directory)
  expect_qt_project_works(-DTRANSFORM_LATE=ON)
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
