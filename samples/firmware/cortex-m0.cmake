# A toolchain file for a Cortex-M0 with no operating system.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
# The program never exits, so the destructors of globals go to a section that the link discards.
set(CMAKE_CXX_FLAGS_INIT "-mcpu=cortex-m0 -mthumb --specs=nano.specs -fno-exceptions -fno-rtti \
-fno-threadsafe-statics -fno-use-cxa-atexit -ffunction-sections -fdata-sections")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-nostartfiles -Wl,--gc-sections")
