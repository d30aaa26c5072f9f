find_package(SQLite3 3.38.5 REQUIRED)

# It links no SQLite, but uses the one that loads it.
add_library(udfkit_sqlite MODULE cells.cpp connection.cpp extension.cpp functions.cpp running.cpp sql_text.cpp table.cpp
  versions.cpp)
target_include_directories(udfkit_sqlite SYSTEM PRIVATE ${SQLite3_INCLUDE_DIRS})
target_link_libraries(udfkit_sqlite PRIVATE udfkit::loader)
set_target_properties(udfkit_sqlite PROPERTIES PREFIX "")
udfkit_export_only(udfkit_sqlite exports.map)
udfkit_unity_by_folder(udfkit_sqlite)
add_dependencies(udfkit_sqlite udfkit-worker)
