# Cross-compiles for 64-bit Arm, and runs the tests under qemu-user. The environment variable
# NUCLEATE_ARM_TOOLS is a prefix with conda-forge's gxx_impl_linux-aarch64.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(tools $ENV{NUCLEATE_ARM_TOOLS})
set(target aarch64-conda-linux-gnu)
set(CMAKE_C_COMPILER ${tools}/bin/${target}-gcc)
set(CMAKE_CXX_COMPILER ${tools}/bin/${target}-g++)
file(GLOB runtime ${tools}/lib/gcc/${target}/*)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu neoverse-n1 -L ${tools}/${target}/sysroot
  -E LD_LIBRARY_PATH=${runtime})
set(NUCLEATE_LEAST_GCC 15 CACHE STRING "The newest cross-compiler to be had")
