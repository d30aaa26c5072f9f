# What differs in a release, which tools/release/ builds with sdk/cmake/Portable.cmake.
option(UDFKIT_RELEASE "Build the files of a release, and of the tests only the conformance suite" OFF)
set(UDFKIT_NOTICES "" CACHE FILEPATH "The notices of the libraries that a release holds")
mark_as_advanced(UDFKIT_RELEASE UDFKIT_NOTICES)

# A release for another CPU has no DuckDB, and so no use for the program.
set(UDFKIT_WITH_TOOL ON)
if(UDFKIT_RELEASE)
  set(UDFKIT_WITH_TOOL ${UDFKIT_WITH_DUCKDB})
  set(PKG_CONFIG_ARGN --static)
  add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
  add_link_options(LINKER:--gc-sections,-z,relro,-z,noexecstack)
endif()

# Takes kinds of target, such as EXE. Those of this folder share C++ objects and exceptions with
# DuckDB, so they must use the same libstdc++.
# DuckDB also needs a later glibc than the compiler's sysroot has.
macro(udfkit_link_beside_duckdb)
  if(UDFKIT_RELEASE)
    foreach(kind ${ARGN})
      string(REPLACE "${udfkit_static_runtime}" -Wl,--allow-shlib-undefined
        CMAKE_${kind}_LINKER_FLAGS "${CMAKE_${kind}_LINKER_FLAGS}")
    endforeach()
  endif()
endmacro()
