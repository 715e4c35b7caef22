# Each mistake must stop the build with a message that names it.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Projects.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Sources.cmake")

function(configure_mistakes)
  copy_project(mistakes)
  file(COPY "${fixtures}/store/store.cpp" "${fixtures}/store/store.hpp" DESTINATION "${source_dir}")
  configure_project(${checkout_options})
endfunction()

function(test_forgotten_transform)
  configure_mistakes()
  expect_build_error("fermata_transform is missing" --target calls_runtime)
  expect_build_error("fermata_transform is missing" --target links_nothing)
  expect_build_error("calls_own\\.cpp:4:[^\n]*'slow'[^\n]*fermata_transform is missing"
    --target calls_own)
  build_project(--target innocent)
  expect_program_prints(innocent plain)
endfunction()

function(test_optimiser_keeps_the_error_for_a_flow)
  file(WRITE "${WORK_DIR}/flow.cpp"
    "#include <fermata/fermata.hpp>\nint main() { fermata::flow_of(1).collect([](int) {}); }\n")
  foreach(compiler IN ITEMS "${GCC}" "${CLANG}")
    run("${compiler}" -std=c++17 -O2 "-I${PROJECT_DIR}/runtime/include" -c flow.cpp EXIT_STATUS 1)
    expect_match("${stderr}" "fermata_transform is missing")
  endforeach()
endfunction()

function(test_plain_file_with_suspend_virtuals)
  foreach(GENERATOR IN ITEMS Ninja "Unix Makefiles")
    file(REMOVE_RECURSE "${binary_dir}")
    configure_mistakes()
    # The first target comes twice: its object must not be left to pass for a good one.
    foreach(target IN ITEMS overrides overrides plugin unlisted)
      expect_build_error("store\\.hpp:4:[^\n]*overrides\\.cpp' includes the virtual suspend \
function 'Store::get'[^\n]*fermata_transform is missing" --target ${target})
    endforeach()
  endforeach()
endfunction()

# The header does not exist when the build starts.
function(test_virtual_in_a_generated_header)
  foreach(GENERATOR IN ITEMS Ninja "Unix Makefiles")
    file(REMOVE_RECURSE "${binary_dir}")
    file(WRITE "${source_dir}/CMakeLists.txt" [[
cmake_minimum_required(VERSION 3.20)
project(Generated CXX)
add_subdirectory("${FERMATA_CHECKOUT}" fermata)
add_subdirectory(app)
]])
    file(WRITE "${source_dir}/app/CMakeLists.txt" [[
add_custom_command(OUTPUT store.hpp DEPENDS store.hpp.in VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/store.hpp.in" store.hpp)
add_executable(app main.cpp store.hpp)
target_include_directories(app PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
]])
    file(WRITE "${source_dir}/app/main.cpp" "#include \"store.hpp\"\nint main() {}\n")
    file(COPY_FILE "${fixtures}/store/store.hpp" "${source_dir}/app/store.hpp.in")
    configure_project(${checkout_options})
    expect_build_error("'Store::get' but is not lowered")
    expect_build_error("'Store::get' but is not lowered")

    file(APPEND "${source_dir}/app/CMakeLists.txt" "fermata_transform(app)\n")
    build_project()
  endforeach()
endfunction()

function(test_plain_target_is_checked_again_after_an_edit)
  configure_mistakes()
  build_project(--target innocent)
  build_project(--target innocent)
  string(REGEX MATCH "Checking" repeated_check "${build_log}")
  expect_equal("${repeated_check}" "")
  file(APPEND "${source_dir}/slow.hpp" "#include \"store.hpp\"\n")
  expect_build_error("'Store::get' but is not lowered" --target innocent)
endfunction()

function(test_code_of_another_version)
  file(COPY "${PROJECT_DIR}/runtime/include/" DESTINATION "${WORK_DIR}/other")
  set(header "${WORK_DIR}/other/fermata/abi/version.hpp")
  file(READ "${header}" text)
  string(REGEX REPLACE "(define FERMATA_VERSION_MINOR) [0-9]+" "\\1 999" text "${text}")
  file(WRITE "${header}" "${text}")

  file(WRITE "${WORK_DIR}/library.cpp" "[[suspend]] int result() { return 1; }\n")
  run("${TOOL}" library.cpp -o library.fermata.cpp)
  run("${GCC}" -Iother -c library.fermata.cpp EXIT_STATUS 1)
  expect_match("${stderr}" "fermata [0-9.]+ generated this file, but the runtime is of another")

  # What that version would have made of the library does not link with this one's code.
  file(READ "${WORK_DIR}/library.fermata.cpp" text)
  string(REGEX REPLACE "(FERMATA_VERSION_MINOR !=) [0-9]+" "\\1 999" text "${text}")
  file(WRITE "${WORK_DIR}/library.fermata.cpp" "${text}")
  run("${GCC}" -Iother -c library.fermata.cpp)
  write_main("[[suspend]] int result();\n")
  run("${TOOL}" main.cpp -o out.cpp)
  run("${GCC}" ${runtime_flags} out.cpp library.fermata.o EXIT_STATUS 1)
  expect_match("${stderr}" "undefined reference to [^\n]*result[^\n]*fermata_version_")
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
