# Installs the build into PREFIX.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Commands.cmake")

run("${CMAKE_COMMAND}" --install "${BUILD_DIR}" --config "${BUILD_CONFIGURATION}" --prefix "${PREFIX}")
# A build with FERMATA_EXECUTABLE installs no tool.
if(NOT EXISTS "${PREFIX}/bin/fermata")
  file(MAKE_DIRECTORY "${PREFIX}/bin")
  file(COPY_FILE "${TOOL}" "${PREFIX}/bin/fermata")
endif()
