add_library(udfkit_sdk INTERFACE)
add_library(udfkit::sdk ALIAS udfkit_sdk)
target_include_directories(udfkit_sdk INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_link_libraries(udfkit_sdk INTERFACE udfkit::abi)
target_compile_features(udfkit_sdk INTERFACE cxx_std_20)

include(cmake/UdfkitAddPlugin.cmake)
