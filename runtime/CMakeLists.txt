add_library(fermata_runtime INTERFACE)
add_library(Fermata::runtime ALIAS fermata_runtime)
set_target_properties(fermata_runtime PROPERTIES EXPORT_NAME runtime)
target_include_directories(fermata_runtime INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:include>")
target_compile_features(fermata_runtime INTERFACE cxx_std_17)
# Bare metal has no threads. An installed package decides that for the system of its user.
if(NOT CMAKE_SYSTEM_NAME MATCHES "^Generic")
  find_package(Threads REQUIRED)
  target_link_libraries(fermata_runtime INTERFACE $<BUILD_INTERFACE:Threads::Threads>)
endif()

# The tool looks for the headers in ../include, in the build directory as in an install prefix.
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
install(DIRECTORY include/ DESTINATION include)
install(TARGETS fermata_runtime EXPORT FermataTargets)
