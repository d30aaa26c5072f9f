# udfkit_add_plugin(<name> <source>...) builds <name>.so, which exports only its entry point. So it
# always uses its own code and data, whatever the host, other plugins or its other versions define,
# and that holds for static libraries linked into it too.
function(udfkit_add_plugin name)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE udfkit::sdk)
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    LINK_DEPENDS ${exports})
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
  # A short loop that straddles two cache lines ran 1.4 times slower.
  target_compile_options(${name} PRIVATE -falign-loops=32)
  # By default g++ stops inlining once a file has grown by 40%, which leaves a call for each row.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=inline-unit-growth=200>)
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections)
endfunction()
