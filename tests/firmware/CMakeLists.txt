find_package(GTest REQUIRED)

add_runtime_test(firmware_tests SOURCES base_test.cpp PREFIX firmware.
  FLAGS -O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
add_runtime_test(firmware_host_tests SOURCES host_test.cpp PREFIX firmware.
  FLAGS -O0 -g1 -fsanitize=thread)
if(FERMATA_FULL_TESTS)
  add_runtime_test(firmware_no_exceptions_tests SOURCES base_test.cpp PREFIX firmware.no_exceptions.
    FLAGS -Os -fno-exceptions -fno-rtti)
endif()

add_script_test(firmware.rtos_task Rtos.cmake CONFIGURATION=gcc-O0-san)
add_test_functions(firmware Sample.cmake GENERATOR=Ninja)
add_test_functions(stacks Stacks.cmake)
add_test_functions(stacks.ninja StacksInCMake.cmake GENERATOR=Ninja)
if(FERMATA_FULL_TESTS)
  add_test_functions(stacks.make StacksInCMake.cmake "GENERATOR=Unix Makefiles")
  add_test_functions(stacks.multi_config StacksInCMake.cmake "GENERATOR=Ninja Multi-Config")
endif()
