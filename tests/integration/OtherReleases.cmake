# The slow tests with other releases of LLVM, GCC, CMake and Asio.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/OutsideCheckout.cmake")

# Runs another test's script with this test's tools. Further arguments set its variables.
function(run_script script folder)
  run("${CMAKE_COMMAND}" "-DTOOL=${TOOL}" "-DGCC=${GCC}" "-DCLANG=${CLANG}" "-DCCACHE=${CCACHE}"
    "-DPROJECT_DIR=${PROJECT_DIR}" "-DWORK_DIR=${WORK_DIR}/${folder}" ${ARGN}
    -P "${PROJECT_DIR}/tests/${script}")
endfunction()

# The conformance tests have run what TOOL_22 makes of CASE, so only another text must be run again.
function(expect_conformance)
  include("${PROJECT_DIR}/tests/conformance/Case.cmake")
  if(CASE MATCHES "grammar_structured_bindings")
    # Clang 19 itself cannot parse `auto [a, b]{array}`.
    run("${TOOL}" "${CASE}" -o - -- ${case_flags} EXIT_STATUS 1)
    expect_match("${stderr}" "cannot initialize an array element.*\n1 error generated")
    return()
  endif()
  run("${TOOL_22}" "${CASE}" -o - -- ${case_flags})
  set(tested "${stdout}")
  run("${TOOL}" "${CASE}" -o - -- ${case_flags})
  if(NOT stdout STREQUAL tested)
    run_script(conformance/Accept.cmake case -DCONFIGURATION=gcc-O0 "-DCASE=${CASE}"
      "-DDRIVERS_DIR=${WORK_DIR}")
  endif()
endfunction()

# This is also the test of a subproject that builds the tool, under flags that would break it.
function(test_llvm_19)
  set(run_timeout 3000)
  copy_project(consumer)
  configure_project(-DWAY=add_subdirectory "-DFERMATA_CHECKOUT=${PROJECT_DIR}"
    -DFERMATA_LLVM_CONFIG=/usr/bin/llvm-config-19 "-DCMAKE_CXX_COMPILER=${CLANG}"
    "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror -stdlib=libc++" -DCMAKE_CXX_FLAGS_DEBUG=-fsanitize=address)
  build_project()
  expect_program_prints(app 42)

  set(TOOL_22 "${TOOL}")
  set(TOOL "${binary_dir}/fermata/bin/fermata")
  run_script(conformance/BuildPlainDriver.cmake driver.plain)
  run_script(conformance/BuildLoweredDriver.cmake driver.gcc-O0 -DCONFIGURATION=gcc-O0)
  file(GLOB accepted "${PROJECT_DIR}/tests/conformance/accept/*.cpp")
  foreach(CASE IN LISTS accepted)
    expect_conformance()
  endforeach()
endfunction()

function(test_newer_gcc)
  copy_project(consumer)
  configure_project(-DWAY=add_subdirectory ${checkout_options}
    "-DCMAKE_CXX_COMPILER=${CONDA_PREFIX}/bin/x86_64-conda-linux-gnu-g++"
    -DCMAKE_EXE_LINKER_FLAGS=-static-libstdc++)
  build_project()
  expect_program_prints(app 42)
  file(READ "${binary_dir}/app.fermata/main.fermata.cpp.d" dependencies)
  expect_match("${dependencies}" "x86_64-conda-linux-gnu/[^\n]*/cstdio")
  if(dependencies MATCHES " /usr/include/")
    fail("The tool read headers of the host." "${dependencies}")
  endif()
endfunction()

function(test_module_scanning)
  set(CMAKE_COMMAND "${CONDA_PREFIX}/bin/cmake")
  copy_project(late)
  configure_project(${checkout_options} -DCMAKE_CXX_STANDARD=20 -DCMAKE_CXX_SCAN_FOR_MODULES=ON
    "-DCMAKE_CXX_COMPILER=${CONDA_PREFIX}/bin/x86_64-conda-linux-gnu-g++"
    -DCMAKE_EXE_LINKER_FLAGS=-static-libstdc++)
  build_project()
  expect_match("${build_log}" "Scanning")
  expect_program_prints(app "1 2 3 4 5")
  expect_nothing_to_build()
endfunction()

# Debian's Boost is too old to cancel an operation, so this is the Asio suite on conda-forge's.
function(test_boost_asio)
  set(run_timeout 600)
  file(READ "${PROJECT_DIR}/tests/runtime/asio_test.cpp" source)
  string(REPLACE "<asio/" "<boost/asio/" source "${source}")
  string(REPLACE "std::system_error" "boost::system::system_error" source "${source}")
  string(REPLACE "std::error_code" "boost::system::error_code" source "${source}")
  string(REPLACE "namespace test {" "namespace test { namespace asio = boost::asio;" source "${source}")
  file(WRITE "${WORK_DIR}/boost.cpp" "${source}")
  set(flags -std=c++20 -DFERMATA_BOOST_ASIO -isystem "${CONDA_PREFIX}/include"
    "-I${PROJECT_DIR}/runtime/include" "-I${PROJECT_DIR}/tests/runtime")
  run("${TOOL}" boost.cpp -o lowered.cpp --compiler "${GCC}" -- ${flags})
  run("${GCC}" ${flags} lowered.cpp -lgtest_main -lgtest -pthread -o boost)
  run(./boost)
  expect_match("${stdout}" "PASSED  . [1-9]")
endfunction()

run_test_function()
