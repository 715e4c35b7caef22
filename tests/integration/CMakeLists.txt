add_test_functions(command_line CommandLine.cmake VERSION=${PROJECT_VERSION})
add_test_functions(transform_misuse TransformMisuse.cmake GENERATOR=Ninja)
add_test_functions(transform.ninja Transform.cmake GENERATOR=Ninja)
add_test_functions(transform.make Transform.cmake "GENERATOR=Unix Makefiles")
add_test_functions(transform.multi_config Transform.cmake "GENERATOR=Ninja Multi-Config")
add_test_functions(transform TransformOptions.cmake GENERATOR=Ninja)
add_script_test(qt_project.automoc Qt.cmake TEST_FUNCTION=test_automoc GENERATOR=Ninja)
add_test_functions(subproject Subproject.cmake GENERATOR=Ninja)
add_test_functions(output Output.cmake)
add_test_functions(compilers Compilers.cmake GENERATOR=Ninja)
add_test_functions(build_farms BuildFarms.cmake GENERATOR=Ninja)
add_test_functions(editors Editors.cmake GENERATOR=Ninja)
add_test_functions(mistakes Mistakes.cmake GENERATOR=Ninja)

# With FERMATA_EXECUTABLE there is no tool to install.
if(NOT FERMATA_EXECUTABLE)
  add_test_functions(installed Installed.cmake GENERATOR=Ninja VERSION=${PROJECT_VERSION}
    BUILD_CONFIGURATION=$<CONFIG>)
endif()

set(FERMATA_TEST_CMAKE_PREFIXES "" CACHE STRING "The prefixes of other releases of CMake to test")
foreach(prefix IN LISTS FERMATA_TEST_CMAKE_PREFIXES)
  cmake_path(GET prefix FILENAME release)
  set(use_release "PROJECT_CMAKE=${prefix}/bin/cmake")
  set(stacks_script ../firmware/StacksInCMake.cmake)
  if(FERMATA_FULL_TESTS)
    foreach(generator IN ITEMS Ninja "Ninja Multi-Config" "Unix Makefiles")
      string(MAKE_C_IDENTIFIER "${generator}" name)
      foreach(script IN ITEMS Transform.cmake Qt.cmake ${stacks_script})
        add_test_functions(${release}.${name} ${script} "GENERATOR=${generator}" ${use_release})
      endforeach()
    endforeach()
    foreach(script IN ITEMS TransformOptions.cmake Mistakes.cmake)
      add_test_functions(${release} ${script} GENERATOR=Ninja ${use_release})
    endforeach()
  else()
    add_script_test(${release}.flags Transform.cmake TEST_FUNCTION=test_flags_and_sources
      GENERATOR=Ninja ${use_release})
    add_script_test(${release}.rebuilds Transform.cmake TEST_FUNCTION=test_incremental_rebuilds
      "GENERATOR=Unix Makefiles" ${use_release})
  endif()
  # Since CMake 4.2, objects need not lie in CMakeFiles/<target>.dir. Older releases ignore this.
  add_script_test(${release}.stacks ${stacks_script} TEST_FUNCTION=test_sizes_follow_edits
    "GENERATOR=Ninja Multi-Config" ${use_release})
  set_tests_properties(${release}.stacks PROPERTIES ENVIRONMENT CMAKE_INTERMEDIATE_DIR_STRATEGY=SHORT)
endforeach()

if(FERMATA_FULL_TESTS)
  set(FERMATA_TEST_PACKAGING_PREFIX "${PROJECT_BINARY_DIR}/packaging" CACHE PATH
    "Where conda-forge's bubblewrap, conan and rattler-build are installed")
  add_test_functions(package Packages.cmake GENERATOR=Ninja VERSION=${PROJECT_VERSION}
    "ARCHIVE_DIRECTORY=${CMAKE_CURRENT_BINARY_DIR}/archive"
    "TOOLCHAINS_DIR=${FERMATA_TEST_TOOLCHAINS_DIR}"
    "PACKAGING_PREFIX=${FERMATA_TEST_PACKAGING_PREFIX}")
  get_directory_property(archive_users TESTS)
  list(FILTER archive_users INCLUDE REGEX "^package\\.")
  list(REMOVE_ITEM archive_users package.archive)
  set_tests_properties(package.archive PROPERTIES FIXTURES_SETUP archive TIMEOUT 3600)
  set_tests_properties(${archive_users} PROPERTIES FIXTURES_REQUIRED archive)

  set(FERMATA_TEST_CONDA_PREFIX "${PROJECT_BINARY_DIR}/conda" CACHE PATH
    "Where conda-forge's gxx_linux-64, cmake and libboost-headers are installed")
  add_test_functions(other_releases OtherReleases.cmake GENERATOR=Ninja
    "CONDA_PREFIX=${FERMATA_TEST_CONDA_PREFIX}")
  add_test_functions(cost Cost.cmake)
endif()
