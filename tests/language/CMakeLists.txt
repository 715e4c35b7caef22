# What the conformance driver cannot show: other people's macros, size, and the text of the output.
find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(gtest_macros_test gtest_macros_test.cpp)
target_compile_options(gtest_macros_test PRIVATE -O0 -Wpedantic -Wshadow)
target_link_libraries(gtest_macros_test PRIVATE GTest::gmock GTest::gtest_main)
fermata_transform(gtest_macros_test)
gtest_discover_tests(gtest_macros_test TEST_PREFIX language. DISCOVERY_MODE PRE_TEST)

add_test_functions(language Output.cmake CONFIGURATION=clang-O0)
add_test_functions(language Scale.cmake CONFIGURATION=clang-O0)
add_script_test(language.ir_after_each_pass IrDumps.cmake)
