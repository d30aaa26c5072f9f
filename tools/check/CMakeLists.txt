find_package(nlohmann_json REQUIRED)

add_library(udfkit_check STATIC arrays.cpp check.cpp inputs.cpp properties.cpp subject.cpp)
target_include_directories(udfkit_check PUBLIC ..)
target_link_libraries(udfkit_check PUBLIC udfkit_loader_private nlohmann_json::nlohmann_json)
udfkit_unity_by_folder(udfkit_check)

add_executable(udfkit-check-worker worker/main.cpp worker/stress.cpp)
target_include_directories(udfkit-check-worker PRIVATE ..)
target_link_libraries(udfkit-check-worker PRIVATE udfkit_server rt)
set_target_properties(udfkit-check-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/udfkit)
udfkit_unity_by_folder(udfkit-check-worker)
