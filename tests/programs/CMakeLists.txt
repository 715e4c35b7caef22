# Each NAME.cpp is a whole program that must print NAME.expected.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
set(turn 0)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  configurations_for_turn(configurations ${turn} ${all_configurations})
  # A program that needs constant native stack must not get it from the optimiser alone.
  list(APPEND configurations gcc-O0)
  list(REMOVE_DUPLICATES configurations)
  foreach(configuration IN LISTS configurations)
    add_script_test(program.${name}.${configuration} Program.cmake
      "PROGRAM=${program}" CONFIGURATION=${configuration})
  endforeach()
  math(EXPR turn "${turn} + 1")
endforeach()
