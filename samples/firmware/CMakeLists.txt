# One firmware for the BBC micro:bit, written in three ways. See docs/firmware.md.
cmake_minimum_required(VERSION 3.25)
project(Firmware LANGUAGES CXX)

find_package(Fermata REQUIRED)

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra)

add_library(board OBJECT board/board.cpp board/startup.cpp protocol.cpp)
target_include_directories(board PUBLIC .)
target_link_options(board PUBLIC "-T${CMAKE_CURRENT_SOURCE_DIR}/board/microbit.ld")

add_executable(with_fermata with_fermata/main.cpp with_fermata/parser.cpp)
fermata_transform(with_fermata)

add_executable(by_hand by_hand.cpp)

add_executable(with_cxx20 with_cxx20.cpp)
target_compile_features(with_cxx20 PRIVATE cxx_std_20)

set(programs with_fermata by_hand with_cxx20)
foreach(program IN LISTS programs)
  target_link_libraries(${program} PRIVATE board)
  target_link_options(${program} PRIVATE "LINKER:-Map=$<TARGET_FILE:${program}>.map")
endforeach()

add_custom_target(sizes COMMAND "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_SOURCE_DIR}/Sizes.cmake")
add_dependencies(sizes ${programs})
