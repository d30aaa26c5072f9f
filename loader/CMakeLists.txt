find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(udfkit_loader STATIC ${sources})
add_library(udfkit::loader ALIAS udfkit_loader)
target_include_directories(udfkit_loader PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_compile_features(udfkit_loader PUBLIC cxx_std_20)
target_compile_definitions(udfkit_loader PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(udfkit_loader
  PUBLIC udfkit::abi spdlog::spdlog
  PRIVATE $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> fmt::fmt
          OpenSSL::Crypto PkgConfig::libelf
          PkgConfig::utf8proc simdjson::simdjson ${CMAKE_DL_LIBS})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(udfkit_loader PRIVATE -mpopcnt) # Otherwise counting NULLs costs a call a word.
endif()
udfkit_unity_by_folder(udfkit_loader)

add_executable(udfkit-worker worker/guards.cpp worker/main.cpp worker/served_bind.cpp worker/stress.cpp)
target_include_directories(udfkit-worker PRIVATE src)
target_link_libraries(udfkit-worker PRIVATE udfkit::loader)
udfkit_unity_by_folder(udfkit-worker)

add_library(udfkit_host SHARED capi/calls.cpp capi/catalog.cpp capi/failures.cpp)
add_library(udfkit::host ALIAS udfkit_host)
target_include_directories(udfkit_host PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(udfkit_host PUBLIC udfkit::abi PRIVATE udfkit::loader)
set_target_properties(udfkit_host PROPERTIES OUTPUT_NAME udfkit SOVERSION 1)
udfkit_export_only(udfkit_host capi/exports.map)
udfkit_unity_by_folder(udfkit_host)
add_dependencies(udfkit_host udfkit-worker)
