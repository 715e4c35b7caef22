find_program(FERMATA_LLVM_CONFIG NAMES llvm-config-22 llvm-config-19 llvm-config
             DOC "llvm-config of the LLVM and Clang libraries to build the tool on")
set(llvm_version "")
if(FERMATA_LLVM_CONFIG)
  foreach(setting IN ITEMS version includedir libdir)
    execute_process(COMMAND "${FERMATA_LLVM_CONFIG}" --${setting} OUTPUT_VARIABLE llvm_${setting}
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
endif()
string(REGEX MATCH "^[0-9]+" llvm_major "${llvm_version}")
if(NOT llvm_major MATCHES "^(19|22)$" OR NOT EXISTS "${llvm_includedir}/clang/AST/AST.h")
  unset(FERMATA_LLVM_CONFIG CACHE)
  message(FATAL_ERROR
    "The fermata tool needs LLVM and Clang 19 or 22. Install llvm-22-dev, libclang-22-dev and "
    "libclang-cpp22-dev, or set FERMATA_LLVM_CONFIG.")
endif()

# A parent project's flags, such as sanitizers or another standard library, are meant for its own
# code. LLVM's libraries were built without them.
if(NOT PROJECT_IS_TOP_LEVEL)
  foreach(configuration IN ITEMS "" ${CMAKE_CONFIGURATION_TYPES} ${CMAKE_BUILD_TYPE})
    string(TOUPPER "_${configuration}" suffix)
    string(REGEX REPLACE "^_$" "" suffix "${suffix}")
    foreach(setting IN ITEMS CXX_FLAGS EXE_LINKER_FLAGS INTERPROCEDURAL_OPTIMIZATION)
      set(CMAKE_${setting}${suffix} "")
    endforeach()
  endforeach()
  foreach(setting IN ITEMS UNITY_BUILD AUTOMOC AUTOUIC CXX_CLANG_TIDY CXX_CPPCHECK CXX_CPPLINT
                           CXX_INCLUDE_WHAT_YOU_USE EXPORT_COMPILE_COMMANDS)
    set(CMAKE_${setting} "")
  endforeach()
  foreach(property IN ITEMS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_LIBRARIES LINK_OPTIONS)
    set_property(DIRECTORY PROPERTY ${property} "")
  endforeach()
  set_property(DIRECTORY PROPERTY COMPILE_OPTIONS -w $<$<NOT:$<CONFIG:Debug>>:-O1>)
endif()

# A directory may use only those above it.
add_executable(fermata
  ir/dump.cpp
  ir/token_rope.cpp
  ir/verifier.cpp
  codegen/body_printer.cpp
  diagnostics/diagnostic.cpp
  diagnostics/reporter.cpp
  frontend/attributes.cpp
  frontend/callee.cpp
  frontend/invocation.cpp
  frontend/lowered_name.cpp
  frontend/macro_log.cpp
  frontend/macro_swapper.cpp
  frontend/msvc_flags.cpp
  frontend/parse.cpp
  frontend/prescan.cpp
  frontend/resource_directory.cpp
  frontend/tokens.cpp
  frontend/walk.cpp
  passes/allocate_slots.cpp
  passes/flow_graph.cpp
  passes/hoist_declarations.cpp
  passes/insert_dispatch.cpp
  passes/pipeline.cpp
  check/blocking.cpp
  check/bodies.cpp
  check/borrows.cpp
  check/calls.cpp
  check/cancellation.cpp
  check/captures.cpp
  check/control_flow.cpp
  check/declarations.cpp
  check/detached.cpp
  check/emitter_names.cpp
  check/function_index.cpp
  check/inference.cpp
  check/library.cpp
  check/locks.cpp
  check/lowered_copies.cpp
  check/openmp.cpp
  check/parameters.cpp
  check/sequences.cpp
  check/substitutions.cpp
  check/suspend_analysis.cpp
  check/template_decisions.cpp
  check/types.cpp
  check/wrapped_names.cpp
  check/wrapper_hints.cpp
  check/writes.cpp
  lower/abi_tags.cpp
  lower/aggregates.cpp
  lower/allocations.cpp
  lower/body.cpp
  lower/callee_forms.cpp
  lower/constant_contexts.cpp
  lower/constants.cpp
  lower/constructions.cpp
  lower/context.cpp
  lower/conversions.cpp
  lower/declarations.cpp
  lower/declarator.cpp
  lower/default_arguments.cpp
  lower/escapes.cpp
  lower/expr_builder.cpp
  lower/expr_classification.cpp
  lower/expr_text.cpp
  lower/full_expression.cpp
  lower/function.cpp
  lower/function_names.cpp
  lower/inlining_plan.cpp
  lower/instantiation_keys.cpp
  lower/instantiation_map.cpp
  lower/instantiations.cpp
  lower/jumps.cpp
  lower/lambdas.cpp
  lower/loops.cpp
  lower/packs.cpp
  lower/parameters.cpp
  lower/placement.cpp
  lower/report_builder.cpp
  lower/respelling.cpp
  lower/result_type.cpp
  lower/returns.cpp
  lower/signature.cpp
  lower/spelling.cpp
  lower/statements.cpp
  lower/statics.cpp
  lower/suspend_calls.cpp
  lower/syntax.cpp
  lower/temporaries.cpp
  lower/using_declarations.cpp
  lower/variables.cpp
  verify/facts.cpp
  emit/conditional_declarations.cpp
  emit/inlining.cpp
  emit/renderer.cpp
  emit/source_file.cpp
  emit/target_view.cpp
  emit/translation_unit.cpp
  emit/writer.cpp
  inspect/call_reader.cpp
  inspect/diagram.cpp
  inspect/frames.cpp
  inspect/json.cpp
  inspect/measure.cpp
  inspect/page.cpp
  inspect/stack_bounds.cpp
  inspect/stack_check.cpp
  inspect/static_stacks.cpp
  inspect/text.cpp
  annotate/diff.cpp
  annotate/indirect_calls.cpp
  annotate/project_files.cpp
  annotate/project_graph.cpp
  annotate/summarize.cpp
  annotate/summary.cpp
  driver/annotation.cpp
  driver/calls_file.cpp
  driver/compiler.cpp
  driver/errors.cpp
  driver/files.cpp
  driver/inspection.cpp
  driver/main.cpp
  driver/options.cpp
  driver/plain_file.cpp
  driver/process_pool.cpp
  driver/project_sources.cpp
  driver/request.cpp
  driver/stack_sizes.cpp
  driver/stacks.cpp
  driver/target_macros.cpp
  driver/translation.cpp
  driver/transpile.cpp
  cmake/check_step.cpp
  cmake/code_model.cpp
  cmake/dependencies.cpp
  cmake/forced_headers.cpp
  cmake/lowering_step.cpp
  cmake/manifest.cpp
  cmake/plan.cpp
  cmake/stacks_step.cpp
  cmake/step_files.cpp
  cmake/steps.cpp)
add_executable(Fermata::fermata ALIAS fermata)
target_compile_features(fermata PRIVATE cxx_std_17)
target_include_directories(fermata PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
# The page's text goes into the tool as one string.
foreach(part IN ITEMS html css js)
  file(READ inspect/page.${part} page_${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS inspect/page.${part})
endforeach()
string(CONFIGURE "${page_html}" page @ONLY)
file(CONFIGURE OUTPUT generated/page.inc CONTENT [[R"page(@page@)page"]] @ONLY)
target_include_directories(fermata PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_include_directories(fermata SYSTEM PRIVATE "${llvm_includedir}")
include(LinkLLVM.cmake)
target_compile_definitions(fermata PRIVATE FERMATA_VERSION="${PROJECT_VERSION}")
# Nearly all of the tool's time is spent inside Clang, so -O1 costs nothing and builds faster.
target_compile_options(fermata PRIVATE -fno-exceptions -Wno-nonnull $<$<CONFIG:Release>:-O1>)
target_precompile_headers(fermata PRIVATE frontend/clang.h)

# The tool has one path in every configuration, next to the runtime's headers.
foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
  string(TOUPPER "${configuration}" configuration)
  set_property(TARGET fermata PROPERTY RUNTIME_OUTPUT_DIRECTORY_${configuration})
endforeach()
set_property(TARGET fermata PROPERTY RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
set_property(GLOBAL PROPERTY _FERMATA_TOOL "${PROJECT_BINARY_DIR}/bin/fermata")
set_property(GLOBAL PROPERTY _FERMATA_TOOL_TARGET fermata)
install(TARGETS fermata EXPORT FermataTargets RUNTIME DESTINATION bin)
