find_package(nlohmann_json REQUIRED)

add_library(udfkit_check STATIC arrays.cpp check.cpp inputs.cpp properties.cpp subject.cpp)
target_include_directories(udfkit_check PUBLIC ..)
target_link_libraries(udfkit_check PUBLIC udfkit::loader nlohmann_json::nlohmann_json)
udfkit_unity_by_folder(udfkit_check)
