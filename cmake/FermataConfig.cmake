if(CMAKE_VERSION VERSION_LESS 3.25)
  set(Fermata_FOUND FALSE)
  set(Fermata_NOT_FOUND_MESSAGE "Fermata needs CMake 3.25 or later.")
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/FermataTargets.cmake")
# fermata_transform may link the runtime to a target of any directory.
get_target_property(_fermata_is_global Fermata::runtime IMPORTED_GLOBAL)
if(NOT _fermata_is_global)
  set_property(TARGET Fermata::runtime PROPERTY IMPORTED_GLOBAL TRUE)
  if(TARGET Fermata::fermata)
    set_property(TARGET Fermata::fermata PROPERTY IMPORTED_GLOBAL TRUE)
    get_target_property(_fermata_tool Fermata::fermata LOCATION)
    set_property(GLOBAL PROPERTY _FERMATA_TOOL "${_fermata_tool}")
  endif()
endif()
unset(_fermata_is_global)
unset(_fermata_tool)

include("${CMAKE_CURRENT_LIST_DIR}/FermataTransform.cmake")
