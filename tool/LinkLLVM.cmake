# Links the tool with LLVM and Clang, and tells it where Clang's builtin headers are.
set(resource_directory "${llvm_libdir}/clang/${llvm_major}")

if(FERMATA_STANDALONE)
  execute_process(COMMAND "${FERMATA_LLVM_CONFIG}" --link-static --libnames
    OUTPUT_VARIABLE llvm_archives COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(llvm_archives UNIX_COMMAND "${llvm_archives}")
  file(GLOB clang_archives RELATIVE "${llvm_libdir}" "${llvm_libdir}/libclang[A-Z]*.a")
  set(archives ${clang_archives} ${llvm_archives} libz.a libzstd.a)
  list(TRANSFORM archives PREPEND -l:)
  target_link_options(fermata PRIVATE
    "-L${llvm_libdir}" -static-libstdc++ -static-libgcc LINKER:--gc-sections)
  target_link_libraries(fermata PRIVATE
    -Wl,--start-group ${archives} -Wl,--end-group -pthread ${CMAKE_DL_LIBS} rt)

  # Relative to the tool, in the build directory as in an install prefix.
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib/fermata")
  file(CREATE_LINK "${resource_directory}" "${PROJECT_BINARY_DIR}/lib/fermata/clang" SYMBOLIC)
  install(DIRECTORY "${resource_directory}/include" DESTINATION lib/fermata/clang)
  set(resource_directory ../lib/fermata/clang)
else()
  target_link_libraries(fermata PRIVATE
    "${llvm_libdir}/libclang-cpp${CMAKE_SHARED_LIBRARY_SUFFIX}"
    "${llvm_libdir}/libLLVM${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set_target_properties(fermata PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

target_compile_definitions(fermata PRIVATE FERMATA_CLANG_RESOURCE_DIR="${resource_directory}")
