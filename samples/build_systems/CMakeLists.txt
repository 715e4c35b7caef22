# What fermata_transform(countdown) does, written by hand.
cmake_minimum_required(VERSION 3.25)
project(Countdown CXX)
find_package(Fermata REQUIRED)

# The tool must get every flag that changes the meaning of the source.
set(flags -std=c++17 -DNDEBUG)

set(source "${CMAKE_CURRENT_SOURCE_DIR}/countdown.cpp")
set(lowered "${CMAKE_CURRENT_BINARY_DIR}/countdown.fermata.cpp")
add_custom_command(OUTPUT "${lowered}"
  COMMAND Fermata::fermata "${source}" -o "${lowered}" --depfile "${lowered}.d"
    --compiler "${CMAKE_CXX_COMPILER}" -- ${flags}
  DEPENDS "${source}" Fermata::fermata
  DEPFILE "${lowered}.d"
  VERBATIM)

add_executable(countdown "${lowered}")
target_compile_options(countdown PRIVATE ${flags})
target_link_libraries(countdown PRIVATE Fermata::runtime)
