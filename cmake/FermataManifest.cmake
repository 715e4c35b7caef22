# Writes what the tool cannot learn from CMake's code model; tool/cmake/manifest.h reads it.

# The flags that CMake writes as a part of the compiler's name.
function(_fermata_describe_toolchain target result)
  get_target_property(directory ${target} BINARY_DIR)
  foreach(name IN ITEMS COMPILER COMPILER_ARG1 COMPILER_ID COMPILER_TARGET
                        COMPILER_EXTERNAL_TOOLCHAIN)
    get_directory_property(cxx_${name} DIRECTORY "${directory}" DEFINITION CMAKE_CXX_${name})
  endforeach()
  set(text "compiler \"${cxx_COMPILER}\" ${cxx_COMPILER_ARG1}\n")
  if(cxx_COMPILER_ID MATCHES "Clang" AND cxx_COMPILER_TARGET)
    string(APPEND text "toolchain_flag --target=${cxx_COMPILER_TARGET}\n")
  endif()
  if(cxx_COMPILER_ID MATCHES "Clang" AND cxx_COMPILER_EXTERNAL_TOOLCHAIN)
    string(APPEND text "toolchain_flag --gcc-toolchain=${cxx_COMPILER_EXTERNAL_TOOLCHAIN}\n")
  endif()
  # A flag may hold a relative path.
  if(CMAKE_GENERATOR MATCHES "Ninja")
    set(directory "${CMAKE_BINARY_DIR}")
  endif()
  set(${result} "${text}working_directory ${directory}\n" PARENT_SCOPE)
endfunction()

# Sets `text_result` to the target's lines, and `files_result` to its step files.
function(_fermata_describe_target target text_result files_result)
  _fermata_get_output_directory(${target} output_directory)
  _fermata_describe_toolchain(${target} toolchain)
  set(text "target ${target}\noutput_directory ${output_directory}\n${toolchain}")
  set(evaluate "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target}")
  string(APPEND text "tool_flag $<JOIN:${evaluate},_FERMATA_TOOL_FLAGS>>,\ntool_flag >\n")

  _fermata_is_program(${target} is_program)
  _fermata_is_built_by_default(${target} is_built_by_default)
  foreach(flag IN ITEMS is_program is_built_by_default)
    if(${flag})
      string(APPEND text "${flag}\n")
    endif()
  endforeach()
  get_property(libraries TARGET ${target} PROPERTY _FERMATA_LOWERED_LIBRARIES)
  foreach(library IN LISTS libraries)
    string(APPEND text "library ${library}\n")
  endforeach()

  get_property(names TARGET ${target} PROPERTY _FERMATA_OUTPUT_NAMES)
  foreach(name IN LISTS names)
    get_property(input TARGET ${target} PROPERTY "_FERMATA_INPUT_${name}")
    get_property(description TARGET ${target} PROPERTY "_FERMATA_DESCRIPTION_${name}")
    if(input MATCHES "\\$<")
      set(input "$<TARGET_GENEX_EVAL:${target},${input}>")
    endif()
    string(APPEND text "output ${name}\ninput ${input}\ndescription ${description}\n")
  endforeach()

  _fermata_get_step_directory(step_directory)
  set(files ${names} stacks check)
  list(TRANSFORM files PREPEND "${step_directory}/${target}/")
  list(TRANSFORM files APPEND .yaml)
  set(${text_result} "${text}" PARENT_SCOPE)
  set(${files_result} "${files}" PARENT_SCOPE)
endfunction()

# In a target of its own, so that Make too sees which step files have kept their time stamps.
function(_fermata_add_plan_target targets)
  _fermata_get_step_directory(step_directory)
  set(text "build_directory ${CMAKE_BINARY_DIR}\nconfiguration $<CONFIG>\n")
  set(step_files "${step_directory}/project.yaml")
  foreach(target IN LISTS targets)
    _fermata_describe_target(${target} target_text target_files)
    string(APPEND text "${target_text}")
    list(APPEND step_files ${target_files})
  endforeach()
  set(manifest "${step_directory}/manifest.txt")
  file(GENERATE OUTPUT "${manifest}" CONTENT "${text}")
  # Each run of CMake may change the code model.
  set(configure_stamp "${CMAKE_BINARY_DIR}/fermata.steps/configure.stamp")
  file(WRITE "${configure_stamp}" "")

  _fermata_get_tool(tool tool_target)
  add_custom_command(OUTPUT "${manifest}.stamp"
    BYPRODUCTS ${step_files}
    COMMAND "${tool}" cmake plan "${manifest}"
    DEPENDS "${manifest}" "${configure_stamp}" "${tool}" ${tool_target}
    COMMENT "Reading the compile flags for Fermata"
    VERBATIM)
  add_custom_target(fermata.plan DEPENDS "${manifest}.stamp")
  set_property(TARGET fermata.plan PROPERTY FOLDER Fermata)
endfunction()
