find_package(GTest REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Core Network Widgets)
pkg_check_modules(loop_libraries REQUIRED IMPORTED_TARGET glib-2.0 libuv)

include_directories("${PROJECT_SOURCE_DIR}/samples")

# The further arguments are flags.
function(add_event_loop_tests suffix prefix)
  add_runtime_test(adapter_tests${suffix} SOURCES adapter_test.cpp control_flow_test.cpp
    PREFIX "${prefix}" FLAGS -O0 -g1 ${ARGN})
  target_link_libraries(adapter_tests${suffix} PRIVATE PkgConfig::loop_libraries)

  # One Q_OBJECT class is in the header, and one in the source.
  set(CMAKE_AUTOMOC ON)
  add_runtime_test(qt_tests${suffix} SOURCES qt_test.cpp emitter.hpp
    PREFIX "${prefix}" FLAGS -O0 -g1 ${ARGN})
  target_link_libraries(qt_tests${suffix} PRIVATE Qt6::Network Qt6::Widgets)
endfunction()

add_event_loop_tests("" "" -fsanitize=address)
if(FERMATA_FULL_TESTS)
  add_event_loop_tests(_tsan tsan. -fsanitize=thread)
endif()
