# Installs the CMake package and fermata.pc. Both locate the prefix from their own path, so an
# installed tree can be moved.
include(CMakePackageConfigHelpers)

set(package_destination lib/cmake/Fermata)
set(package_staging "${PROJECT_BINARY_DIR}/package")

# A cross build uses the host's package, so the pointer size must not be compared.
write_basic_package_version_file("${package_staging}/FermataConfigVersion.cmake"
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(EXPORT FermataTargets NAMESPACE Fermata:: DESTINATION ${package_destination})
# A parent project can export() a target that links the runtime only if the runtime is exported too.
export(EXPORT FermataTargets NAMESPACE Fermata:: FILE "${package_staging}/FermataTargets.cmake")
install(FILES "${package_staging}/FermataConfigVersion.cmake" DESTINATION ${package_destination})
install(DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/" DESTINATION ${package_destination}
  FILES_MATCHING PATTERN "Fermata*.cmake" PATTERN CMakeLists.txt)

install(FILES "${PROJECT_SOURCE_DIR}/scripts/fermata-gdb.py" DESTINATION share/fermata)

configure_file("${CMAKE_CURRENT_LIST_DIR}/fermata.pc.in" "${package_staging}/fermata.pc" @ONLY)
install(FILES "${package_staging}/fermata.pc" DESTINATION lib/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_NAME fermata)
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
  set(CPACK_PACKAGE_CONTACT "The Fermata developers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  if(builds_tool)
    # The libraries that the tool links, and Clang's builtin headers.
    get_directory_property(major DIRECTORY tool DEFINITION llvm_major)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS
      "libc6, libstdc++6, libllvm${major}, libclang-cpp${major}, libclang-common-${major}-dev")
  endif()
  include(CPack)
endif()
