find_package(Boost REQUIRED)
find_package(doctest REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(plugins)

add_library(udfkit_test_support STATIC support/files.cpp support/process.cpp)
target_include_directories(udfkit_test_support PUBLIC .)
target_link_libraries(udfkit_test_support PUBLIC udfkit_check Boost::headers doctest::doctest nlohmann_json::nlohmann_json)
target_compile_definitions(udfkit_test_support PUBLIC
  UDFKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  UDFKIT_BINARY_DIR="${PROJECT_BINARY_DIR}"
  UDFKIT_C_COMPILER="${CMAKE_C_COMPILER}"
  UDFKIT_CXX_COMPILER="${CMAKE_CXX_COMPILER}")
# Optimising the tests would double the time that they take to build.
target_compile_options(udfkit_test_support PUBLIC -O0)
udfkit_unity_by_folder(udfkit_test_support)
target_sources(udfkit_test_support PRIVATE support/main.cpp)

function(udfkit_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION "test cases: +0 \\|")
endfunction()

# One program a folder, and one CTest test a file, with a second for its cases that may be skipped.
function(udfkit_add_suite name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE udfkit_test_support ${ARGN})
  udfkit_unity_by_folder(${name})
  add_dependencies(${name} udfkit test_plugins)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    file(STRINGS ${source} cases REGEX "^TEST_CASE")
    file(STRINGS ${source} optional_cases REGEX "may_be_skipped")
    list(LENGTH cases count)
    list(LENGTH optional_cases optional_count)
    if(count GREATER optional_count)
      udfkit_add_test(${folder}/${stem} ${name} --source-file=${source} --test-suite-exclude=optional)
    endif()
    if(optional_count GREATER 0)
      udfkit_add_test(${folder}/${stem}/optional ${name} --source-file=${source} --test-suite=optional)
    endif()
  endforeach()
endfunction()

udfkit_add_suite(abi_tests abi)
udfkit_add_suite(sdk_tests sdk udfkit::sdk)
udfkit_add_suite(loader_tests loader)
# So that a plugin could bind to this program's symbols, as it can to some hosts'.
set_target_properties(loader_tests PROPERTIES ENABLE_EXPORTS ON)
# The one file that ThreadSanitizer needs, without all that the other tests use.
add_executable(concurrency_tests EXCLUDE_FROM_ALL loader/concurrency_test.cpp)
set_target_properties(concurrency_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(concurrency_tests PRIVATE udfkit_test_support)
add_dependencies(concurrency_tests tutorial udfkit-worker version1 version2)
if(UDFKIT_WITH_SQLITE)
  find_package(SQLite3 REQUIRED)
  udfkit_add_suite(embedded_tests engines/embedded udfkit::host SQLite::SQLite3)
  target_compile_definitions(embedded_tests PRIVATE UDFKIT_WITH_DUCKDB=$<BOOL:${UDFKIT_WITH_DUCKDB}>)
  add_dependencies(embedded_tests udfkit_sqlite)
endif()
# For the compiler's warnings and clang-tidy. A test builds them against the installed package.
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples examples EXCLUDE_FROM_ALL)
if(UDFKIT_WITH_DUCKDB)
  udfkit_add_suite(duckdb_tests engines/duckdb udfkit::duckdb DuckDB::DuckDB)
  udfkit_add_suite(shell_tests shell udfkit_shell DuckDB::DuckDB)
  add_test(NAME shell/all_fenced COMMAND shell_tests --source-file-exclude=*fence_test.cpp,*csv_files_test.cpp)
  set_tests_properties(shell/all_fenced PROPERTIES TIMEOUT 300 ENVIRONMENT UDFKIT_TEST_FENCED=1)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  udfkit_add_suite(tool_tests tools PkgConfig::httplib)
endif()
