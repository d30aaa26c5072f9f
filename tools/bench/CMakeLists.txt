find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)

udfkit_add_plugin(bench_plugin plugin.cpp)

udfkit_link_beside_duckdb(EXE)
add_executable(udfkit_bench c_api.cpp hive_functions.cpp installing.cpp interfaces.cpp main.cpp metastore.cpp native.cpp queries.cpp report.cpp scaling.cpp sqlite.cpp)
target_include_directories(udfkit_bench PRIVATE ${PROJECT_SOURCE_DIR}/sample_plugins)
target_compile_definitions(udfkit_bench PRIVATE UDFKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  UDFKIT_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(udfkit_bench PRIVATE udfkit_shell udfkit_loader_private udfkit::host DuckDB::DuckDB CLI11::CLI11
  nlohmann_json::nlohmann_json SQLite::SQLite3)
target_compile_options(udfkit_bench PRIVATE -falign-loops=32)
add_dependencies(udfkit_bench bench_plugin collections conditional dictionary tutorial udfkit udfkit_duckdb_extension udfkit_sqlite)
set_target_properties(udfkit_bench PROPERTIES EXCLUDE_FROM_ALL ${UDFKIT_RELEASE})
udfkit_unity_by_folder(udfkit_bench)
# g++ inlines less in a large file, which would slow the baselines.
set_source_files_properties(native.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(UDFKIT_SPARK4_JARS)
  udfkit_add_java(udfkit_hive_bench java ${CMAKE_CURRENT_BINARY_DIR}/classes ${PROJECT_BINARY_DIR}/tools/hive/classes)
  add_dependencies(udfkit_hive_bench udfkit_local_hive)
  foreach(line 3 4)
    udfkit_add_scala(udfkit_spark${line}_bench ${line} scala ${CMAKE_CURRENT_BINARY_DIR}/classes udfkit_hive_bench)
  endforeach()
endif()
