# Provides DuckDB::DuckDB: release 1.4.4 with its internal C++ headers, which only fit that release.
#
# DuckDB_ROOT may name a copy: a folder with libduckdb.so (or lib/libduckdb.so) and the headers in
# include/ or src/include/. Otherwise both halves are fetched as DuckDB's makers publish them on npm.

set(version 1.4.4)
set(DuckDB_VERSION ${version})

function(udfkit_fetch_from_npm package digest folder member)
  if(EXISTS ${folder}/${member})
    return()
  endif()
  find_program(NPM npm)
  if(NOT NPM)
    message(FATAL_ERROR "Fetching DuckDB needs npm. Install it, set DuckDB_ROOT, "
                        "or build without queries: -DUDFKIT_WITH_DUCKDB=OFF")
  endif()
  message(STATUS "Fetching ${package}")
  set(draft ${folder}.draft)
  file(REMOVE_RECURSE ${draft} ${folder})
  file(MAKE_DIRECTORY ${draft})
  execute_process(COMMAND ${NPM} pack --loglevel=error ${package}
    WORKING_DIRECTORY ${draft} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB archive ${draft}/*.tgz)
  file(SHA256 ${archive} found)
  if(NOT found STREQUAL digest)
    message(FATAL_ERROR "${package} has the SHA-256 ${found}, but should have ${digest}")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${draft} PATTERNS package/${member} package/LICENSE)
  file(RENAME ${draft}/package ${folder})
  file(REMOVE_RECURSE ${draft})
endfunction()

if(NOT DuckDB_ROOT)
  set(DuckDB_ROOT $ENV{DuckDB_ROOT})
endif()

if(DuckDB_ROOT)
  set(places ${DuckDB_ROOT})
else()
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    set(cpu arm64)
    set(digest d3a1dec3ffba3fcefa8a15480c80dc244b109cc004e3414a32fa23681e89b0c5)
  else()
    set(cpu x64)
    set(digest 8ac460b152cd05a95065a414879bb09e40534b1fb7a80a7afe6969b6ce039029)
  endif()
  set(fetched ${PROJECT_BINARY_DIR}/duckdb-${version})
  udfkit_fetch_from_npm(@duckdb/node-bindings-linux-${cpu}@${version}-r.1 ${digest}
    ${fetched}/library libduckdb.so)
  udfkit_fetch_from_npm(duckdb@${version}
    5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed
    ${fetched}/headers src/duckdb/src/include)
  set(places ${fetched}/library ${fetched}/headers/src/duckdb)
endif()

find_library(DuckDB_LIBRARY duckdb PATHS ${places} PATH_SUFFIXES lib build/release/src
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
find_path(DuckDB_INCLUDE_DIR duckdb/planner/binder.hpp PATHS ${places}
  PATH_SUFFIXES include src/include NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(DuckDB REQUIRED_VARS DuckDB_LIBRARY DuckDB_INCLUDE_DIR)

if(DuckDB_FOUND AND NOT TARGET DuckDB::DuckDB)
  add_library(DuckDB::DuckDB SHARED IMPORTED GLOBAL)
  set_target_properties(DuckDB::DuckDB PROPERTIES
    IMPORTED_LOCATION ${DuckDB_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${DuckDB_INCLUDE_DIR}
    INTERFACE_COMPILE_DEFINITIONS UDFKIT_DUCKDB_VERSION="v${version}")
endif()
