# The tested platforms. A file that includes this one defines define_platform first, and sets
# TOOLCHAINS_DIR, which holds the conda environments.
#
# define_platform(<name> <keyword> <value>...)
#
#   SAMPLE <cases> <programs>  how many conformance cases and programs CI runs; without it, only a
#                              full run has the platform
#   APT <package>...           Debian's packages
#   CONDA <directory> <spec>...  conda-forge's packages, for TOOLCHAINS_DIR/<directory>
#   COMPILER <program>
#   FLAGS <flag>...            for the tool and the compiler
#   LINK_FLAGS <flag>...       they may name sources
#   SUFFIX <suffix>            of a linked program
#   RUNNER <word>...           precedes the program and its arguments
#   ENVIRONMENT <name=value>...
#   LACKS <feature>...         any of threads, exceptions, mutexes, iostreams and linker
#   PROGRAMS <name>...         those of programs/ that every run has
#   TESTS <name>...            functions of Specific.cmake
set(fixtures "${CMAKE_CURRENT_LIST_DIR}/fixtures")

# GCC. The rest of the suite uses Debian's release 12.
set(sample_gcc_8 SAMPLE 24 3)
foreach(release IN ITEMS 8 9 10 11 13 14 15 16)
  set(prefix "${TOOLCHAINS_DIR}/gcc-${release}")
  define_platform(gcc-${release} ${sample_gcc_${release}}
    CONDA gcc-${release} gxx_impl_linux-64=${release} sysroot_linux-64=2.17
    COMPILER "${prefix}/bin/x86_64-conda-linux-gnu-g++" FLAGS -pthread)
endforeach()

# Clang. Debian's releases of libc++ cannot be installed side by side.
set(sample_clang_13 SAMPLE 2 1)
set(sample_libcxx_14 SAMPLE 2 1)
foreach(release RANGE 13 22)
  if(release MATCHES "^(17|18|20|21)$")
    set(compiler CONDA clang-${release} clangxx=${release}
      COMPILER "${TOOLCHAINS_DIR}/clang-${release}/bin/clang++")
    set(flags -pthread --target=x86_64-linux-gnu --sysroot=/ --gcc-toolchain=/usr)
  else()
    set(compiler APT clang-${release} COMPILER clang++-${release})
    set(flags -pthread)
  endif()
  define_platform(clang-${release} ${sample_clang_${release}} ${compiler} FLAGS ${flags})

  set(library libcxx-devel=${release})
  if(release LESS 16)
    set(library libcxx=${release})
  elseif(release EQUAL 16)
    set(library libcxx=16.0.0)  # later builds leave out the headers
  elseif(release EQUAL 19)
    set(library libcxx-devel=18)  # conda-forge has no headers of release 19
  endif()
  set(prefix "${TOOLCHAINS_DIR}/libcxx-${release}")
  define_platform(clang-${release}-libcxx ${sample_libcxx_${release}} ${compiler}
    CONDA libcxx-${release} ${library}
    FLAGS ${flags} -nostdinc++ -isystem "${prefix}/include/c++/v1"
    LINK_FLAGS -nostdlib++ "-L${prefix}/lib" "-Wl,-rpath,${prefix}/lib" -lc++ -lc++abi)
endforeach()

# What a compiler without GNU extensions gets of the runtime.
define_platform(standard-cxx SAMPLE 1 1 COMPILER g++ FLAGS -pthread -DFERMATA_HAS_GNU_EXTENSIONS=0)

define_platform(aarch64 SAMPLE 2 1 APT g++-aarch64-linux-gnu qemu-user
  COMPILER aarch64-linux-gnu-g++ FLAGS -pthread RUNNER qemu-aarch64 -L /usr/aarch64-linux-gnu)
define_platform(armhf SAMPLE 2 1 APT g++-arm-linux-gnueabihf qemu-user
  COMPILER arm-linux-gnueabihf-g++ FLAGS -pthread -Wno-psabi
  RUNNER qemu-arm -L /usr/arm-linux-gnueabihf)

define_platform(mingw SAMPLE 2 1 APT g++-mingw-w64-x86-64-posix wine wine64
  COMPILER x86_64-w64-mingw32-g++-posix FLAGS -pthread SUFFIX .exe RUNNER wine
  ENVIRONMENT "WINEPREFIX=${TOOLCHAINS_DIR}/wine" WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
    "WINEPATH=/usr/lib/gcc/x86_64-w64-mingw32/12-posix\;/usr/x86_64-w64-mingw32/lib"
  TESTS dll)

# Microsoft's headers are not free, so those of libc++ and Wine replace them.
define_platform(clang-cl SAMPLE 2 1 APT clang-22 libc++-22-dev libwine-dev COMPILER clang-cl-22
  FLAGS /EHsc -nobuiltininc /imsvc/usr/lib/llvm-22/include/c++/v1
    /imsvc/usr/lib/llvm-22/lib/clang/22/include /imsvc/usr/include/wine/wine/msvcrt
    /imsvc/usr/include/wine/wine/windows /D_LIBCPP_NO_VCRUNTIME "/FI${fixtures}/msvc/ucrt.h"
  LACKS linker TESTS msvc_flags)

# Emscripten 3.1.6 would fetch the .wasm file with node's `fetch`, which takes no path.
# Linking at -O0 is much faster, and turns its assertions on.
set(emscripten APT emscripten COMPILER em++ SUFFIX .js RUNNER node --no-experimental-fetch
  ENVIRONMENT NODE_PATH=/usr/share/nodejs)
define_platform(emscripten-js-exceptions SAMPLE 2 1 ${emscripten} FLAGS -fexceptions
  LINK_FLAGS -O0 --bind LACKS threads PROGRAMS javascript_loop exception_state)
define_platform(emscripten-wasm-exceptions SAMPLE 2 1 ${emscripten} FLAGS -fwasm-exceptions
  LINK_FLAGS -O0 --bind -sEXIT_RUNTIME LACKS threads PROGRAMS javascript_loop exception_state
  TESTS javascript_exit documented_example)
define_platform(emscripten-no-catch SAMPLE 2 0 ${emscripten} LINK_FLAGS -O0 --bind
  LACKS threads exceptions PROGRAMS javascript_without_catch)
define_platform(emscripten-no-exceptions ${emscripten} FLAGS -fno-exceptions
  LINK_FLAGS -O0 LACKS threads exceptions)

set(qemu_system "${fixtures}/run_in_qemu.sh")
define_platform(arm9 SAMPLE 2 1
  APT gcc-arm-none-eabi libstdc++-arm-none-eabi-newlib libnewlib-arm-none-eabi qemu-system-arm
  COMPILER arm-none-eabi-g++ FLAGS -mcpu=arm926ej-s -mthumb -Wno-psabi
  LINK_FLAGS --specs=rdimon.specs -Wl,--gc-sections -Wl,-Ttext-segment=0x10000
  RUNNER "${qemu_system}" "qemu-system-arm -machine versatilepb -audiodev none,id=silence"
  LACKS threads mutexes TESTS interrupts)

# Debian has no libstdc++ for RISC-V firmware. Its headers for ARM are of the same release.
set(riscv_headers /usr/include/newlib/c++/12.2.1)
set(sample_rv32imac SAMPLE 2 1)
foreach(architecture IN ITEMS rv32imac rv32im)
  define_platform(${architecture} ${sample_${architecture}}
    APT gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf libstdc++-arm-none-eabi-dev
      qemu-system-misc
    COMPILER riscv64-unknown-elf-gcc
    FLAGS -march=${architecture} -mabi=ilp32 -fno-exceptions -fno-rtti -fno-threadsafe-statics
      -DFERMATA_HAS_HEAP=1 -isystem ${riscv_headers} -isystem ${riscv_headers}/arm-none-eabi
      -idirafter /usr/lib/picolibc/riscv64-unknown-elf/include
    LINK_FLAGS "${fixtures}/riscv/library.cpp" --specs=picolibc.specs --crt0=semihost
      --oslib=semihost "-T${fixtures}/riscv/virt.ld"
    RUNNER "${qemu_system}" "qemu-system-riscv32 -machine virt -bios none"
    LACKS threads exceptions mutexes iostreams TESTS interrupts)
endforeach()
