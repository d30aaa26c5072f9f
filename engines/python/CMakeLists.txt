# The wheel has the shape of an installation, so the library finds its worker.
set_property(TARGET udfkit_host PROPERTY SOVERSION) # A wheel can hold no link to libudfkit.so.1.
install(TARGETS udfkit-worker RUNTIME DESTINATION udfkit/bin)
install(TARGETS hive udfkit_host LIBRARY DESTINATION udfkit/lib)
if(UDFKIT_NOTICES)
  install(FILES ${UDFKIT_NOTICES} DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
endif()
