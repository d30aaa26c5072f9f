find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(udfkit_bench compiling.cpp main.cpp metastore.cpp native.cpp small_calls.cpp)
target_include_directories(udfkit_bench PRIVATE ${PROJECT_SOURCE_DIR}/sample_plugins)
target_compile_definitions(udfkit_bench PRIVATE UDFKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  UDFKIT_PLUGINS="${PROJECT_BINARY_DIR}/plugins")
target_link_libraries(udfkit_bench PRIVATE udfkit::duckdb DuckDB::DuckDB CLI11::CLI11
  nlohmann_json::nlohmann_json)
add_dependencies(udfkit_bench conditional hive tutorial udfkit-worker)
udfkit_unity_by_folder(udfkit_bench)
