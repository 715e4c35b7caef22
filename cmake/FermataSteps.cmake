# What all build steps share. Each is a custom command `fermata cmake STEP FILE`; the target
# fermata.plan writes the FILEs. tool/cmake/steps.h describes the steps.

# `target_result` is empty unless this build makes the tool.
function(_fermata_get_tool path_result target_result)
  if(FERMATA_EXECUTABLE)
    set_property(GLOBAL PROPERTY _FERMATA_TOOL "${FERMATA_EXECUTABLE}")
    set_property(GLOBAL PROPERTY _FERMATA_TOOL_TARGET "")
  endif()
  get_property(path GLOBAL PROPERTY _FERMATA_TOOL)
  get_property(target GLOBAL PROPERTY _FERMATA_TOOL_TARGET)
  set(${path_result} "${path}" PARENT_SCOPE)
  set(${target_result} "${target}" PARENT_SCOPE)
endfunction()

function(_fermata_append_configuration directory result)
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(is_multi_config)
    string(APPEND directory "/$<CONFIG>")
  endif()
  set(${result} "${directory}" PARENT_SCOPE)
endfunction()

function(_fermata_get_step_directory result)
  _fermata_append_configuration("${CMAKE_BINARY_DIR}/fermata.steps" directory)
  set(${result} "${directory}" PARENT_SCOPE)
endfunction()

function(_fermata_get_output_directory target result)
  get_target_property(binary_directory ${target} BINARY_DIR)
  _fermata_append_configuration("${binary_directory}/${target}.fermata" directory)
  set(${result} "${directory}" PARENT_SCOPE)
endfunction()

# CMake 3.20 allows no $<CONFIG> in DEPFILE.
function(_fermata_can_use_depfiles result)
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(is_multi_config AND CMAKE_VERSION VERSION_LESS 3.21)
    set(${result} FALSE PARENT_SCOPE)
  else()
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# _fermata_add_step(<step> <step file> <output> <depfile> <comment> <add_custom_command argument>...)
function(_fermata_add_step step step_file output depfile comment)
  _fermata_get_tool(tool tool_target)
  _fermata_can_use_depfiles(can_use_depfiles)
  set(tracking DEPFILE "${depfile}")
  if(NOT can_use_depfiles)
    # Nothing creates this output, so the command runs in every build.
    set(tracking OUTPUT "${depfile}.symbolic")
  endif()
  add_custom_command(OUTPUT "${output}" ${tracking}
    COMMAND "${tool}" cmake ${step} "${step_file}"
    DEPENDS "${step_file}" "${tool}" ${tool_target}
    ${ARGN}
    COMMENT "${comment}"
    VERBATIM)
endfunction()

# For a step that writes a stamp and a depfile beside its step file.
function(_fermata_add_stamped_step step step_file comment)
  _fermata_add_step(${step} "${step_file}" "${step_file}.stamp" "${step_file}.d" "${comment}" ${ARGN})
endfunction()

# Further arguments go to add_custom_target.
function(_fermata_add_helper_target name)
  add_custom_target(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES FOLDER Fermata)
  add_dependencies(${name} fermata.plan)
endfunction()

# The code model of CMake's file API has the exact flags of each source, for every generator.
function(_fermata_request_code_model)
  if(COMMAND cmake_file_api)
    cmake_file_api(QUERY API_VERSION 1 CODEMODEL 2)
    return()
  endif()
  # Before 3.27, a query takes effect in the next run of CMake. The first build starts that run,
  # because the result of the glob has changed.
  set(query "${CMAKE_BINARY_DIR}/.cmake/api/v1/query/client-fermata/codemodel-v2")
  if(NOT EXISTS "${query}")
    string(REGEX REPLACE "[[*?]" "[\\0]" pattern "${query}")
    file(GLOB unused CONFIGURE_DEPENDS "${pattern}")
    file(WRITE "${query}" "")
  endif()
endfunction()
