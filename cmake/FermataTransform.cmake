# fermata_transform(<target> [SOURCES <source>...] [TOOL_FLAGS <flag>...])
#
# Compiles the lowered form of the target's C++ sources, or of the listed ones, in place of the
# originals, and links Fermata::runtime. Only the tool gets TOOL_FLAGS.
#
# The call records its arguments. FermataLowering.cmake adds a custom command per source at the end
# of the target's directory, and FermataProject.cmake completes the build at the end of the project.
include_guard(GLOBAL)
cmake_policy(VERSION 3.20)

foreach(_fermata_module IN ITEMS Steps SourceLists TargetGraph Lowering Originals Manifest Project)
  include("${CMAKE_CURRENT_LIST_DIR}/Fermata${_fermata_module}.cmake")
endforeach()
unset(_fermata_module)

function(fermata_transform target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;TOOL_FLAGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR "SOURCES" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR
      "usage: fermata_transform(<target> [SOURCES <source>...] [TOOL_FLAGS <flag>...])")
  endif()
  _fermata_require_transformable(${target})
  _fermata_get_tool(tool tool_target)
  if(NOT tool)
    message(FATAL_ERROR "fermata_transform: this Fermata comes without its tool, as in a cross "
      "build. Set FERMATA_EXECUTABLE to a fermata that runs on this machine.")
  endif()

  get_property(already_called TARGET ${target} PROPERTY _FERMATA_SELECTION SET)
  if(NOT already_called)
    _fermata_link_runtime(${target})
    _fermata_reserve_originals_scope(${target})
    _fermata_defer_to_directory_end(${target})
  endif()

  set_property(TARGET ${target} APPEND PROPERTY _FERMATA_TOOL_FLAGS ${arg_TOOL_FLAGS})
  if(NOT DEFINED arg_SOURCES)
    set_property(TARGET ${target} APPEND PROPERTY _FERMATA_SELECTION ALL)
  endif()
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    if(NOT EXISTS "${path}")
      _fermata_locate_source(${target} "${source}" path)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY _FERMATA_SELECTION "${path}")
  endforeach()
endfunction()

function(_fermata_require_transformable target)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "fermata_transform: there is no target named \"${target}\".")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(imported OR aliased OR type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
    message(FATAL_ERROR "fermata_transform: \"${target}\" compiles no sources of its own. "
      "Transform the executables and libraries that use it.")
  endif()
endfunction()

# target_link_libraries would commit the target to either its plain or its keyword signature.
function(_fermata_link_runtime target)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Fermata::runtime)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Fermata::runtime)
endfunction()

# Does nothing for the top directory or one that has ended: the end of the project covers those.
function(_fermata_defer_to_directory_end target)
  get_target_property(target_directory ${target} BINARY_DIR)
  set(directory "${CMAKE_CURRENT_BINARY_DIR}")
  while(NOT directory STREQUAL CMAKE_BINARY_DIR)
    if(directory STREQUAL target_directory)
      # EVAL expands ${target} now; DEFER alone would expand it when the call runs.
      cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${directory}]==]
        CALL cmake_language DEFER CALL _fermata_lower_new_sources ${target})")
      return()
    endif()
    get_directory_property(directory DIRECTORY "${directory}" PARENT_DIRECTORY)
    get_directory_property(directory DIRECTORY "${directory}" BINARY_DIR)
  endwhile()
endfunction()

_fermata_request_code_model()
# Deferring twice puts the call after those that the project defers from now on.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
  CALL cmake_language DEFER CALL _fermata_complete_project)
