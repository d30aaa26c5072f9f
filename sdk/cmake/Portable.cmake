# A toolchain file whose output needs glibc 2.17 and no other library, so it runs on RHEL 7 and later.
# On first use it installs conda-forge's compiler, which takes about 600 MB.
#
#   UDFKIT_CPU        x86_64 or aarch64. The default is this machine's.
#   UDFKIT_TOOLCHAIN  The compiler's folder. The default is in ~/.cache/udfkit.
#
# Both are also read from the environment.

cmake_host_system_information(RESULT udfkit_own_cpu QUERY OS_PLATFORM)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES UDFKIT_CPU UDFKIT_TOOLCHAIN)
if(NOT UDFKIT_CPU)
  set(UDFKIT_CPU "$ENV{UDFKIT_CPU}")
endif()
if(NOT UDFKIT_CPU)
  set(UDFKIT_CPU ${udfkit_own_cpu})
endif()
if(NOT UDFKIT_TOOLCHAIN)
  set(UDFKIT_TOOLCHAIN "$ENV{UDFKIT_TOOLCHAIN}")
endif()
if(NOT UDFKIT_TOOLCHAIN)
  set(UDFKIT_TOOLCHAIN "$ENV{HOME}/.cache/udfkit/toolchain-${UDFKIT_CPU}")
endif()

if(UDFKIT_CPU STREQUAL "x86_64")
  set(udfkit_packages gxx_impl_linux-64=12.4 sysroot_linux-64=2.17)
elseif(UDFKIT_CPU STREQUAL "aarch64")
  set(udfkit_packages gxx_impl_linux-aarch64=15 sysroot_linux-aarch64=2.17)
else()
  message(FATAL_ERROR "UDFKIT_CPU is '${UDFKIT_CPU}', but must be x86_64 or aarch64")
endif()
if(NOT UDFKIT_CPU STREQUAL udfkit_own_cpu)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${UDFKIT_CPU})
endif()

set(udfkit_target ${UDFKIT_CPU}-conda-linux-gnu)
set(CMAKE_C_COMPILER "${UDFKIT_TOOLCHAIN}/bin/${udfkit_target}-gcc")
set(CMAKE_CXX_COMPILER "${UDFKIT_TOOLCHAIN}/bin/${udfkit_target}-g++")
if(NOT EXISTS "${CMAKE_CXX_COMPILER}")
  find_program(udfkit_conda NAMES micromamba mamba conda NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  if(NOT udfkit_conda)
    message(FATAL_ERROR "A portable build gets its compiler from conda-forge, so it needs "
                        "micromamba, mamba or conda on the PATH")
  endif()
  message(STATUS "Installing a compiler for glibc 2.17 in ${UDFKIT_TOOLCHAIN}")
  execute_process(COMMAND ${udfkit_conda} create --quiet --yes --prefix ${UDFKIT_TOOLCHAIN}
    --override-channels --channel conda-forge ${udfkit_packages} COMMAND_ERROR_IS_FATAL ANY)
endif()

# AArch64 would otherwise have an unsigned char, and round a * b + c once, and so give other answers.
if(UDFKIT_CPU STREQUAL "aarch64")
  set(CMAKE_C_FLAGS_INIT "-fsigned-char -ffp-contract=off")
  set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
endif()

# The compiler's usual specs write its own folder into each file as an RPATH. Before glibc 2.34,
# libstdc++ takes no locks unless libpthread is among the libraries that a file needs.
set(udfkit_static_runtime "-static-libstdc++ -static-libgcc")
foreach(udfkit_kind EXE MODULE SHARED)
  set(CMAKE_${udfkit_kind}_LINKER_FLAGS_INIT
    "-specs=builtin.specs ${udfkit_static_runtime} -Wl,--exclude-libs,ALL,--no-as-needed,-lpthread,--as-needed")
  # A function that glibc 2.17 lacks would otherwise be missed only on a system that lacks it.
  string(APPEND CMAKE_${udfkit_kind}_LINKER_FLAGS_INIT " -Wl,--no-undefined")
  # The static libstdc++ has debugging information, which makes a plugin five times as large.
  set(CMAKE_${udfkit_kind}_LINKER_FLAGS_RELEASE_INIT -Wl,--strip-debug)
endforeach()

# This machine's own libraries need its own glibc, so they must not be found.
list(APPEND CMAKE_FIND_ROOT_PATH "${UDFKIT_TOOLCHAIN}/${udfkit_target}/sysroot" ${CMAKE_PREFIX_PATH})
foreach(udfkit_kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${udfkit_kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
if(NOT DEFINED ENV{PKG_CONFIG_LIBDIR})
  set(ENV{PKG_CONFIG_LIBDIR} "${UDFKIT_TOOLCHAIN}/${udfkit_target}/sysroot/usr/lib/pkgconfig")
endif()
