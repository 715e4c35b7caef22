# Each NAME.cpp is a whole program, and a test checks that it prints NAME.expected.
foreach(name IN ITEMS callback_thread curl_client fetch_then_process from_plain_code http_parser
                      intrinsic launch_delay sum_loop)
  add_executable(${name} ${name}.cpp)
  fermata_transform(${name})
  add_test(NAME sample.${name}
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:${name}>"
      "-DEXPECTED=${CMAKE_CURRENT_SOURCE_DIR}/${name}.expected"
      "-DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/sample.${name}"
      -P "${CMAKE_CURRENT_SOURCE_DIR}/CheckOutput.cmake")
endforeach()

find_package(CURL REQUIRED)
target_link_libraries(curl_client PRIVATE CURL::libcurl)

# This one is still blocking. tests/program_cases/porting/sample.sh ports a copy, and runs that.
add_executable(sum_server porting/main.cpp porting/protocol.cpp porting/socket_stream.cpp)
target_compile_options(sum_server PRIVATE -O0)

add_script_test(sample.snapshot CheckSnapshot.cmake)

foreach(name IN ITEMS file_search kv_server)
  add_executable(${name} ${name}.cpp)
  fermata_transform(${name})
endforeach()
# These are built for their tests, which look for leaks. scripts/run builds them for use.
foreach(name IN ITEMS curl_client file_search kv_server)
  target_compile_options(${name} PRIVATE -O0 -g1 -fsanitize=address)
  target_link_options(${name} PRIVATE -fsanitize=address)
endforeach()
add_test(NAME sample.kv_server
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_kv_server.sh" "$<TARGET_FILE:kv_server>")
set_tests_properties(sample.kv_server PROPERTIES TIMEOUT 300)
add_script_test(sample.file_search CheckFileSearch.cmake "PROGRAM=$<TARGET_FILE:file_search>")

# tests/event_loops tests its window offscreen.
find_package(Qt6 REQUIRED COMPONENTS Network Widgets)
add_executable(qt_download qt_download/main.cpp)
target_compile_options(qt_download PRIVATE -O0)
target_link_libraries(qt_download PRIVATE Qt6::Network Qt6::Widgets)
if(NOT FERMATA_FULL_TESTS)
  set_target_properties(qt_download PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
fermata_transform(qt_download)
