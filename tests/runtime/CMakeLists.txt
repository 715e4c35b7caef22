find_package(GTest REQUIRED)
include(GoogleTest)

# add_runtime_test(<name> SOURCES <source>... [PREFIX <of test names>] FLAGS <flag>...)
function(add_runtime_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PREFIX" "SOURCES;FLAGS")
  add_executable(${name} ${arg_SOURCES})
  target_compile_options(${name} PRIVATE -Wpedantic -Wshadow ${arg_FLAGS})
  target_link_options(${name} PRIVATE ${arg_FLAGS})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  fermata_transform(${name})
  gtest_discover_tests(${name} TEST_PREFIX runtime.${arg_PREFIX} DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT 300)
endfunction()

add_runtime_test(runtime_tests
  SOURCES context_test.cpp continuation_test.cpp exception_state_test.cpp function_test.cpp
    intrinsic_test.cpp native_stack_test.cpp result_test.cpp start_test.cpp
  FLAGS -O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)

# These have hundreds of lambdas, for which UndefinedBehaviorSanitizer doubles the time to compile.
set(job_sanitizers -fsanitize=address)
if(FERMATA_FULL_TESTS)
  set(job_sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(FERMATA_FULL_TESTS)
endif()
add_runtime_test(runtime_job_tests
  SOURCES cancellation_test.cpp communication_test.cpp dispatcher_test.cpp job_test.cpp
    channel_element_test.cpp deadline_test.cpp flow_test.cpp in_place_test.cpp stress_test.cpp
  FLAGS -O0 -g1 ${job_sanitizers})
add_runtime_test(runtime_cxx20_tests SOURCES asio_test.cpp interop_test.cpp sequence_test.cpp
  FLAGS -O0 -g1 ${job_sanitizers})
set_target_properties(runtime_cxx20_tests PROPERTIES CXX_STANDARD 20)
add_runtime_test(runtime_stress_tests SOURCES blocking_test.cpp stress_test.cpp PREFIX tsan.
  FLAGS -O0 -g1 -fsanitize=thread)
add_runtime_test(runtime_hot_flow_tests SOURCES hot_flow_test.cpp FLAGS -O0 -g1 -fsanitize=address)
if(FERMATA_FULL_TESTS)
  add_runtime_test(runtime_hot_flow_race_tests SOURCES hot_flow_test.cpp PREFIX tsan.
    FLAGS -O1 -g1 -fsanitize=thread)
endif()
add_runtime_test(runtime_porting_tests SOURCES porting_test.cpp FLAGS -O0 -g1 -fsanitize=address)
target_link_libraries(runtime_porting_tests PRIVATE GTest::gmock)
add_runtime_test(runtime_allocation_tests SOURCES allocation_test.cpp FLAGS -O2)
add_runtime_test(runtime_race_tests SOURCES race_test.cpp FLAGS -O1 -g1 -fsanitize=thread)
add_runtime_test(runtime_no_exceptions_tests
  SOURCES no_exceptions_test.cpp FLAGS -fno-exceptions -fno-rtti)
