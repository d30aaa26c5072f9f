# The wheel has the shape of an installation, so the library finds its worker.
install(FILES $<TARGET_FILE:udfkit_host> DESTINATION udfkit/lib RENAME libudfkit.so)
install(TARGETS udfkit-worker RUNTIME DESTINATION udfkit/bin)
