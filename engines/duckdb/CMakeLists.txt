find_package(DuckDB REQUIRED)
udfkit_link_beside_duckdb(MODULE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(udfkit_duckdb STATIC ${sources})
add_library(udfkit::duckdb ALIAS udfkit_duckdb)
target_include_directories(udfkit_duckdb PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(udfkit_duckdb PUBLIC udfkit::loader PRIVATE $<BUILD_INTERFACE:DuckDB::DuckDB>)
udfkit_unity_by_folder(udfkit_duckdb)

# The private headers, for the shell, which builds its own SQL on this adapter.
add_library(udfkit_duckdb_private INTERFACE)
target_include_directories(udfkit_duckdb_private INTERFACE src)
target_link_libraries(udfkit_duckdb_private INTERFACE udfkit::duckdb DuckDB::DuckDB)

add_library(udfkit_duckdb_extension MODULE extension/extension.cpp)
target_link_libraries(udfkit_duckdb_extension PRIVATE udfkit::duckdb DuckDB::DuckDB)
set_target_properties(udfkit_duckdb_extension PROPERTIES PREFIX "" OUTPUT_NAME udfkit SUFFIX .duckdb_extension
  INSTALL_RPATH "$ORIGIN/udfkit")
udfkit_export_only(udfkit_duckdb_extension extension/exports.map)
add_dependencies(udfkit_duckdb_extension udfkit-worker)
set(add_footer ${CMAKE_CURRENT_SOURCE_DIR}/extension/add-footer)
set(footer "linux_$<IF:$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},aarch64>,arm64,amd64>" v${DuckDB_VERSION} v${PROJECT_VERSION})
add_custom_command(TARGET udfkit_duckdb_extension POST_BUILD VERBATIM
  COMMAND ${add_footer} $<TARGET_FILE:udfkit_duckdb_extension> ${footer})

# Stripping drops the footer, without which DuckDB refuses the file.
install(TARGETS udfkit_duckdb_extension LIBRARY DESTINATION lib)
list(JOIN footer " " footer_words)
install(CODE "if(CMAKE_INSTALL_DO_STRIP)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${add_footer}\"
    \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib/udfkit.duckdb_extension\" ${footer_words})
endif()")
