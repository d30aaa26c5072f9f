set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)

udfkit_add_plugin(tutorial
  tutorial/add.cpp
  tutorial/csm_explode.cpp
  tutorial/mean.cpp
  tutorial/my_quarter.cpp
  tutorial/plugin.cpp
  tutorial/strip.cpp)

find_package(simdjson REQUIRED)
udfkit_add_plugin(dictionary dictionary/dictionary.cpp)
target_link_libraries(dictionary PRIVATE simdjson::simdjson)
