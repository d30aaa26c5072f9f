set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)

udfkit_add_plugin(tutorial
  tutorial/add.cpp
  tutorial/csm_explode.cpp
  tutorial/mean.cpp
  tutorial/my_quarter.cpp
  tutorial/plugin.cpp
  tutorial/strip.cpp)

udfkit_add_plugin(plain_c plain_c/plain_c.c)

find_package(simdjson REQUIRED)
udfkit_add_plugin(dictionary dictionary/dictionary.cpp)
target_link_libraries(dictionary PRIVATE simdjson::simdjson)

udfkit_add_plugin(conditional conditional/condition.cpp conditional/functions.cpp conditional/plugin.cpp)

udfkit_add_plugin(collections
  collections/array_intersect.cpp
  collections/hyperloglog.cpp
  collections/map_filter_keys.cpp
  collections/plugin.cpp
  collections/to_json.cpp
  collections/top_k.cpp)
