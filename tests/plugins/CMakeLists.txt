udfkit_add_plugin(kinds aggregates.cpp overloads.cpp scalars.cpp tables.cpp)
udfkit_add_plugin(crashing crashing.cpp)
udfkit_add_plugin(faulty faulty.c)
udfkit_add_plugin(generic generic.cpp)
udfkit_add_plugin(instants instants.cpp)
udfkit_add_plugin(mistakes mistakes.cpp)
udfkit_add_plugin(probes probes.cpp)
udfkit_add_plugin(races races.cpp)
udfkit_add_plugin(sharing sharing.cpp)
udfkit_add_plugin(minimal minimal.c)

foreach(version 1 2)
  udfkit_add_plugin(version${version} versioned.cpp)
  target_compile_definitions(version${version} PRIVATE VERSION=${version})
  udfkit_add_plugin(unit${version} unit.cpp)
  target_compile_definitions(unit${version} PRIVATE VERSION=${version})
endforeach()

# Two builds of one library, and a plugin that cannot find either by itself.
foreach(build 1 2)
  add_library(pinned${build} SHARED pinned.c)
  target_compile_definitions(pinned${build} PRIVATE BUILD=${build})
  set_target_properties(pinned${build} PROPERTIES OUTPUT_NAME pinned LIBRARY_OUTPUT_DIRECTORY build${build}
    C_VISIBILITY_PRESET default)
endforeach()
udfkit_add_plugin(pinning pinning.cpp)
target_link_libraries(pinning PRIVATE pinned1)
set_target_properties(pinning PROPERTIES SKIP_BUILD_RPATH ON)

add_custom_target(test_plugins DEPENDS pinning pinned2 tutorial collections conditional dictionary hive crashing kinds faulty mistakes probes races plain_c minimal
  generic instants sharing unit1 unit2 version1 version2)
