# Cross-builds samples/firmware against an installed Fermata, and runs it on an emulated micro:bit.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../integration/Projects.cmake")

set(sample "${PROJECT_DIR}/samples/firmware")
set(programs with_fermata by_hand with_cxx20)

# Time is counted in instructions, and jumps over each sleep. The firmware's reboot ends the run.
function(emulate program input)
  execute_process(
    COMMAND qemu-system-arm -machine microbit -kernel "${binary_dir}/${program}" -no-reboot
      -icount shift=0,sleep=off -display none -monitor none -serial stdio
    INPUT_FILE "${input}" OUTPUT_VARIABLE stdout ERROR_VARIABLE stderr RESULT_VARIABLE status
    TIMEOUT 120)
  if(NOT status EQUAL 0)
    fail("${program} ended with: ${status}" "${stderr}${stdout}")
  endif()
  return(PROPAGATE stdout)
endfunction()

function(expect_no_heap_threads_or_exceptions program)
  run(arm-none-eabi-nm --demangle "${binary_dir}/${program}")
  string(REGEX MATCH
    "[^\n]* (_?(malloc|free|sbrk)(_r)?|operator (new|delete)[^\n]*|__cxa_[a-z_]*|_Unwind_[A-Za-z]*|pthread_[a-z_]*|__(atomic|sync|emutls)_[a-z_0-9]*|__aeabi_read_tp|typeinfo [^\n]*)\n"
    symbol "${stdout}")
  expect_equal("${symbol}" "")
  run(arm-none-eabi-readelf --sections "${binary_dir}/${program}")
  string(REGEX MATCH "\\.t(data|bss)" section "${stdout}")
  expect_equal("${section}" "")
endfunction()

function(test_sample)
  run("${CMAKE_COMMAND}" --install "${BUILD_DIR}" --prefix "${WORK_DIR}/prefix")
  set(tool "")
  if(NOT EXISTS "${WORK_DIR}/prefix/bin/fermata")
    set(tool "${TOOL}")
  endif()
  run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fixtures/emulated" -B "${binary_dir}"
    -G "${GENERATOR}" --toolchain "${sample}/cortex-m0.cmake" -DCMAKE_BUILD_TYPE=MinSizeRel
    -DCMAKE_COMPILE_WARNING_AS_ERROR=ON "-DCMAKE_PREFIX_PATH=${WORK_DIR}/prefix"
    "-DFERMATA_EXECUTABLE=${tool}" "-DCMAKE_CXX_COMPILER_LAUNCHER=${CCACHE}" "-DSAMPLE=${sample}")
  build_project()

  set(scripts "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fixtures/serial")
  foreach(program IN LISTS programs)
    foreach(script IN ITEMS good corrupt)
      emulate(scripted_${program} "${scripts}/${script}.txt")
      file(READ "${scripts}/${script}.expected" expected)
      expect_equal("${stdout}" "${expected}")
    endforeach()
    # These five bytes fit the UART's buffer, so they arrive at once.
    emulate(sample/${program} "${scripts}/reboot.txt")
    expect_equal("${stdout}" "bye\n")
  endforeach()
  expect_no_heap_threads_or_exceptions(sample/with_fermata)

  emulate(features /dev/null)
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fixtures/emulated/features.expected" expected)
  expect_equal("${stdout}" "${expected}")
  expect_no_heap_threads_or_exceptions(features)

  build_project(--target sizes)
  expect_match("${build_log}" "`with_fermata`( \\| [1-9][0-9]+)+ \\|\n")
  message(NOTICE "${build_log}")
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
