find_package(DuckDB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(udfkit_duckdb STATIC ${sources})
add_library(udfkit::duckdb ALIAS udfkit_duckdb)
target_include_directories(udfkit_duckdb PUBLIC include PRIVATE src)
target_link_libraries(udfkit_duckdb PUBLIC udfkit::loader PRIVATE DuckDB::DuckDB)
udfkit_unity_by_folder(udfkit_duckdb)
