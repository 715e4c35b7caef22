option(FERMATA_FULL_TESTS "Run each case in every configuration, and the long random sweep" OFF)

include(support/ScriptTests.cmake)

add_subdirectory(conformance)
add_subdirectory(docs)
add_subdirectory(generator)
add_subdirectory(inspect)
add_subdirectory(language)
add_subdirectory(platforms)
add_subdirectory(integration)  # uses the toolchains of platforms
add_subdirectory(program_cases)
add_subdirectory(programs)
add_subdirectory(runtime)
add_subdirectory(event_loops)  # uses add_runtime_test
add_subdirectory(firmware)  # uses add_runtime_test
add_subdirectory(io)  # uses add_runtime_test
