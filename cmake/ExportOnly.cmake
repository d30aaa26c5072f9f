# Puts a library that holds the loader into lib/, with only the symbols that `map` names. It is never
# unloaded, since results and plugins may still call into it.
function(udfkit_export_only target map)
  cmake_path(ABSOLUTE_PATH map)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${map} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_link_options(${target} PRIVATE LINKER:--version-script=${map},-z,nodelete)
endfunction()
