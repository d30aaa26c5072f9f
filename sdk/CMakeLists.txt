# With FetchContent's SOURCE_SUBDIR, this folder alone is a project's whole udfkit.
if(NOT TARGET udfkit::abi)
  add_subdirectory(../abi abi)
endif()

add_library(udfkit_sdk INTERFACE)
add_library(udfkit::sdk ALIAS udfkit_sdk)
target_include_directories(udfkit_sdk INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(udfkit_sdk INTERFACE udfkit::abi)
target_compile_features(udfkit_sdk INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)

include(cmake/UdfkitAddPlugin.cmake)
