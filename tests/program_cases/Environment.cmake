# Sets the environment variables of a case, for the Fermata that is installed in PREFIX.
include("${CMAKE_CURRENT_LIST_DIR}/../support/Commands.cmake")

# Sets `result` to the output of pkg-config for `option` and the packages that follow it.
function(query_pkg_config result option)
  run(pkg-config ${option} ${ARGN})
  string(STRIP "${stdout}" stdout)
  set(${result} "${stdout}" PARENT_SCOPE)
endfunction()

set(runtime_package "${PREFIX}/lib/pkgconfig/fermata.pc")
query_pkg_config(runtime_cflags --cflags "${runtime_package}")
query_pkg_config(runtime_libs --libs "${runtime_package}")
cmake_path(GET CASE PARENT_PATH case_directory)

set(ENV{PREFIX} "${PREFIX}")
set(ENV{FERMATA} "${PREFIX}/bin/fermata")
set(ENV{RUNTIME_CFLAGS} "${runtime_cflags}")
set(ENV{RUNTIME_LIBS} "${runtime_libs}")
set(ENV{CASE_DIRECTORY} "${case_directory}")
set(ENV{QT_QPA_PLATFORM} offscreen)
