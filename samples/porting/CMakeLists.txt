cmake_minimum_required(VERSION 3.25)
project(SumServer CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_executable(sum_server main.cpp protocol.cpp socket_stream.cpp)
