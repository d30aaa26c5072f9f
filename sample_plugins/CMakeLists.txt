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

add_library(sample_common STATIC common/charset.cpp common/time_text.cpp common/url_coding.cpp)
target_include_directories(sample_common PUBLIC .)
target_link_libraries(sample_common PUBLIC udfkit::sdk)
target_compile_options(sample_common PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)

udfkit_add_plugin(conditional conditional/condition.cpp conditional/functions.cpp conditional/plugin.cpp)
target_link_libraries(conditional PRIVATE sample_common)

find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
find_library(unistring_library unistring REQUIRED)
file(GLOB hive_sources CONFIGURE_DEPENDS hive/*.cpp)
udfkit_add_plugin(hive ${hive_sources})
target_link_libraries(hive PRIVATE sample_common nlohmann_json::nlohmann_json PkgConfig::pcre2 ${unistring_library})
udfkit_unity_by_folder(hive)
