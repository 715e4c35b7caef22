# Uses Fermata from an install prefix that has been moved, or that comes out of a package.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/OutsideCheckout.cmake")

set(prefix "${WORK_DIR}/moved prefix")

function(install_and_move)
  run("${CMAKE_COMMAND}" --install "${BUILD_DIR}" --config "${BUILD_CONFIGURATION}"
    --prefix "${WORK_DIR}/prefix")
  file(RENAME "${WORK_DIR}/prefix" "${prefix}")
endfunction()

# The tool must have read the installed headers, not those of the checkout.
function(expect_installed_headers_in depfile)
  file(READ "${depfile}" dependencies)
  expect_match("${dependencies}" "moved\\\\ prefix/[^\n]*include/fermata/fermata\\.hpp")
endfunction()

function(expect_find_package_works)
  copy_project(consumer)
  configure_project(-DWAY=find_package "-DCMAKE_PREFIX_PATH=${prefix}")
  build_project()
  expect_program_prints(app 42)
  expect_installed_headers_in("${binary_dir}/app.fermata/main.fermata.cpp.d")
endfunction()

function(test_find_package)
  install_and_move()
  expect_find_package_works()
endfunction()

function(make_package generator pattern result)
  run("${CMAKE_CPACK_COMMAND}" --config "${BUILD_DIR}/CPackConfig.cmake" -G ${generator}
    -C "${BUILD_CONFIGURATION}" -B "${WORK_DIR}")
  file(GLOB package "${WORK_DIR}/${pattern}")
  set(${result} "${package}" PARENT_SCOPE)
endfunction()

function(test_tar_package)
  make_package(TGZ "fermata-${VERSION}-*.tar.gz" package)
  file(MAKE_DIRECTORY "${prefix}")
  run(tar -xf "${package}" --strip-components=1 -C "${prefix}")
  expect_find_package_works()
endfunction()

function(test_debian_package)
  make_package(DEB "fermata_${VERSION}_*.deb" package)
  run(dpkg-deb --field "${package}" Depends)
  expect_match("${stdout}" "libclang-common-[0-9]+-dev")
  expect_match("${stdout}" "libclang-cpp[0-9]+")
  run(dpkg-deb --extract "${package}" root)
  file(RENAME "${WORK_DIR}/root/usr" "${prefix}")
  expect_find_package_works()
endfunction()

function(test_pkg_config)
  install_and_move()
  copy_project(consumer)
  set(ENV{PKG_CONFIG_PATH} "${prefix}/lib/pkgconfig")
  run(pkg-config --exact-version=${VERSION} fermata)
  run(pkg-config --cflags --libs fermata)
  separate_arguments(flags UNIX_COMMAND "${stdout}")

  run("${prefix}/bin/fermata" "${source_dir}/main.cpp" -o out.cpp --depfile out.d)
  expect_installed_headers_in("${WORK_DIR}/out.d")
  run("${GCC}" -std=c++17 out.cpp ${flags} -o app)
  expect_program_prints(app 42)
endfunction()

function(test_exported_library)
  install_and_move()
  copy_project(store)
  configure_project("-DCMAKE_PREFIX_PATH=${prefix}")
  build_project()
  run("${CMAKE_COMMAND}" --install "${binary_dir}" --prefix "${prefix}")
  file(REMOVE_RECURSE "${source_dir}" "${binary_dir}")

  copy_project(store_user)
  configure_project("-DCMAKE_PREFIX_PATH=${prefix}")
  build_project()
  expect_program_prints(app 42)
  expect_build_error("'Store::get' but is not lowered: fermata_transform is missing" --target plain)
endfunction()

# The remaining arguments build the program "${binary_dir}/countdown" from the sample's files.
function(expect_sample_builds)
  run(${ARGN})
  expect_program_prints("my build/countdown" "3\n2\n1")

  file(READ "${source_dir}/countdown.hpp" header)
  string(REPLACE "--left" "left -= 2" header "${header}")
  file(WRITE "${source_dir}/countdown.hpp" "${header}")
  run(${ARGN})
  expect_program_prints("my build/countdown" "3\n1")
endfunction()

function(prepare_sample)
  install_and_move()
  file(COPY "${PROJECT_DIR}/samples/build_systems/" DESTINATION "${source_dir}")
  set(ENV{PATH} "${prefix}/bin:$ENV{PATH}")
  set(ENV{PKG_CONFIG_PATH} "${prefix}/lib/pkgconfig")
endfunction()

function(test_makefile_sample)
  set(source_dir "${binary_dir}")
  prepare_sample()
  expect_sample_builds(make -C "${source_dir}" "CXX=env ${GCC}")
  run(make -C "${source_dir}" --question)
endfunction()

function(test_meson_sample)
  prepare_sample()
  run(meson setup "${binary_dir}" "${source_dir}")
  expect_sample_builds(ninja -C "${binary_dir}")
endfunction()

function(test_custom_command_sample)
  prepare_sample()
  configure_project("-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${binary_dir}")
  expect_sample_builds("${CMAKE_COMMAND}" --build "${binary_dir}")
endfunction()

run_test_function()
