add_library(udfkit_abi INTERFACE)
add_library(udfkit::abi ALIAS udfkit_abi)
target_include_directories(udfkit_abi INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
