cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/OutsideCheckout.cmake")

function(expect_consumer_works)
  copy_project(consumer)
  configure_project(${ARGN})
  build_project()
  expect_program_prints(app 42)
endfunction()

function(test_add_subdirectory)
  expect_consumer_works(-DWAY=add_subdirectory ${checkout_options})
endfunction()

function(test_fetch_content_from_git)
  foreach(part IN ITEMS CMakeLists.txt cmake runtime tool)
    file(COPY "${PROJECT_DIR}/${part}" DESTINATION "${WORK_DIR}/origin")
  endforeach()
  run(git init --initial-branch=main origin)
  run(git -C origin add .)
  run(git -C origin -c user.name=Test -c user.email=test@example.com commit -m Fermata)
  expect_consumer_works(-DWAY=FetchContent "-DFERMATA_URL=file://${WORK_DIR}/origin"
    "-DFERMATA_EXECUTABLE=${TOOL}")
endfunction()

function(test_parent_exports_a_transformed_library)
  copy_project(store)
  file(READ "${source_dir}/CMakeLists.txt" text)
  string(REPLACE "find_package(Fermata REQUIRED)" [[add_subdirectory("${FERMATA_CHECKOUT}" fermata)]]
    text "${text}")
  file(WRITE "${source_dir}/CMakeLists.txt" "${text}export(EXPORT StoreTargets FILE Built.cmake)\n")
  configure_project(${checkout_options})
  file(READ "${binary_dir}/Built.cmake" exported)
  expect_match("${exported}" "INTERFACE_LINK_LIBRARIES \"Fermata::runtime\"")
endfunction()

function(test_adds_no_tests_and_sets_no_build_type)
  copy_project(consumer)
  configure_project(-DWAY=add_subdirectory ${checkout_options} -DBUILD_TESTING=ON
    -DCMAKE_BUILD_TYPE=)
  foreach(unwanted IN ITEMS fermata/tests fermata/samples fermata/bench compile_commands.json
                            CPackConfig.cmake)
    expect_no_file("${binary_dir}/${unwanted}")
  endforeach()
  file(STRINGS "${binary_dir}/CMakeCache.txt" build_type REGEX "^CMAKE_BUILD_TYPE:")
  expect_match("${build_type}" "=$")
endfunction()

# The tool is configured here too, but not built.
function(test_changes_no_setting_of_the_parent)
  copy_project(parent)
  configure_project("-DFERMATA_CHECKOUT=${PROJECT_DIR}")
  expect_same_files("${binary_dir}/before.txt" "${binary_dir}/after.txt")
endfunction()

function(test_runtime_alone_needs_no_llvm)
  run("${CMAKE_COMMAND}" -S "${PROJECT_DIR}" -B runtime -DFERMATA_BUILD_TOOL=OFF
    -DFERMATA_LLVM_CONFIG=/no/such/llvm-config)
  run("${CMAKE_COMMAND}" --build runtime)
  run("${CMAKE_COMMAND}" --install runtime --prefix prefix)
  expect_no_file(prefix/bin)
  expect_consumer_works(-DWAY=find_package "-DCMAKE_PREFIX_PATH=${WORK_DIR}/prefix"
    "-DFERMATA_EXECUTABLE=${TOOL}")
endfunction()

run_test_function()
