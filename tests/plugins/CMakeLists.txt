udfkit_add_plugin(kinds aggregates.cpp overloads.cpp scalars.cpp tables.cpp)
udfkit_add_plugin(crashing crashing.cpp)
udfkit_add_plugin(faulty faulty.c)
udfkit_add_plugin(mistakes mistakes.cpp)
udfkit_add_plugin(probes probes.cpp)
udfkit_add_plugin(races races.cpp)
udfkit_add_plugin(minimal minimal.c)

foreach(version 1 2)
  udfkit_add_plugin(version${version} versioned.cpp)
  target_compile_definitions(version${version} PRIVATE VERSION=${version})
endforeach()

add_custom_target(test_plugins DEPENDS tutorial conditional dictionary hive crashing kinds faulty mistakes probes races plain_c minimal version1 version2)
