file(READ prelude.inc prelude)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prelude.inc)
configure_file(prelude.hpp.in prelude.hpp @ONLY)

add_executable(random_program
  expression_rules.cpp function_rules.cpp grammar.cpp main.cpp program.cpp statement_rules.cpp)
target_include_directories(random_program PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

set(functions_per_program 20)
set(program_count 4)
if(FERMATA_FULL_TESTS)
  set(program_count 250)
endif()

# GCC takes minutes to optimise the largest of these functions under sanitizers.
set(configurations ${all_configurations})
list(REMOVE_ITEM configurations gcc-O2-san)

foreach(seed RANGE 1 ${program_count})
  pick_in_rotation(configuration ${seed} ${configurations})
  add_accept_test(random.seed_${seed} RandomProgram.cmake ${configuration}
    "GENERATOR=$<TARGET_FILE:random_program>" SEED=${seed} FUNCTIONS=${functions_per_program})
endforeach()
