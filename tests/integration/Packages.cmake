# The slow tests of the standalone archive, and of the conda and Conan packages that hold it.
# test_archive builds it into ARCHIVE_DIRECTORY for the others.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/OutsideCheckout.cmake")

set(archive "${ARCHIVE_DIRECTORY}/fermata-${VERSION}-linux-x86_64.tar.xz")
set(ENV{FERMATA_ARCHIVE} "${archive}")
set(run_timeout 3600)

function(test_archive)
  file(REMOVE "${archive}")
  set(ENV{FERMATA_BUILD_DIR} "${BUILD_DIR}")
  run("${PROJECT_DIR}/scripts/package" "${ARCHIVE_DIRECTORY}")
  expect_equal("${stdout}" "${archive}\n")
  file(SIZE "${archive}" size)
  if(size GREATER 50000000)
    fail("The archive is larger than 50 MB." "${size} bytes")
  endif()
  run(tar -tf "${archive}")
  expect_match("${stdout}" "/share/fermata/licenses/clang.txt\n")
endfunction()

# The consumer's tool must have read the builtin headers below `prefix`. Further arguments go to cmake.
function(expect_consumer_uses prefix)
  copy_project(consumer)
  configure_project(-DWAY=find_package ${ARGN})
  build_project()
  expect_program_prints(app 42)
  file(READ "${binary_dir}/app.fermata/main.fermata.cpp.d" inputs)
  expect_match("${inputs}" "${prefix}/[^\n]*lib/fermata/clang/include/stddef\\.h")
endfunction()

function(unpack_archive directory)
  file(MAKE_DIRECTORY "${directory}")
  run(tar -xf "${archive}" --strip-components=1 -C "${directory}")
endfunction()

function(test_unpacked_archive)
  unpack_archive("${WORK_DIR}/unpacked archive")
  expect_consumer_uses("unpacked. archive" "-DCMAKE_PREFIX_PATH=${WORK_DIR}/unpacked archive")
endfunction()

# The root file system is glibc 2.17, GCC 8 and the archive, with no shell and no LLVM.
function(test_root_file_system_with_only_a_compiler)
  unpack_archive("${WORK_DIR}/fermata")
  copy_project(consumer)
  set(toolchain "${TOOLCHAINS_DIR}/gcc-8")
  set(sysroot "${toolchain}/x86_64-conda-linux-gnu/sysroot")
  set(compiler "${toolchain}/bin/x86_64-conda-linux-gnu-g++")
  set(enter_root "${PACKAGING_PREFIX}/bin/bwrap" --clearenv --dev /dev --proc /proc --tmpfs /tmp
    --ro-bind "${sysroot}/lib64" /lib64 --ro-bind "${toolchain}" "${toolchain}"
    --ro-bind "${WORK_DIR}/fermata" /opt/fermata --bind "${source_dir}" /project --chdir /project)
  run(${enter_root} /lib64/libc.so.6)
  expect_match("${stdout}" "release version 2\\.17")
  run(${enter_root} /opt/fermata/bin/fermata main.cpp -o lowered.cpp --compiler "${compiler}"
    -- -std=c++17)
  run(${enter_root} "${compiler}" -std=c++17 -I/opt/fermata/include -pthread lowered.cpp -o app)
  run(${enter_root} ./app)
  expect_equal("${stdout}" "42\n")
endfunction()

function(test_conda_package)
  run("${PACKAGING_PREFIX}/bin/rattler-build" build --recipe "${PROJECT_DIR}/packaging/conda"
    --output-dir channel --channel conda-forge --package-format conda:3)
  run(micromamba create --yes --offline --root-prefix "${WORK_DIR}/mamba"
    --prefix "${WORK_DIR}/environment" --override-channels --channel "file://${WORK_DIR}/channel"
    "fermata=${VERSION}")
  expect_consumer_uses(environment "-DCMAKE_PREFIX_PATH=${WORK_DIR}/environment")
endfunction()

function(test_conan_package)
  set(ENV{CONAN_HOME} "${WORK_DIR}/conan_home")
  set(conan "${PACKAGING_PREFIX}/bin/conan")
  run("${conan}" profile detect)
  run("${conan}" create "${PROJECT_DIR}/packaging/conan" --no-remote)
  run("${conan}" install "--requires=fermata/${VERSION}" --no-remote --output-folder generators
    --generator CMakeToolchain --generator CMakeDeps --settings build_type=Debug)
  expect_consumer_uses(conan_home
    "-DCMAKE_TOOLCHAIN_FILE=${WORK_DIR}/generators/conan_toolchain.cmake")
endfunction()

run_test_function()
