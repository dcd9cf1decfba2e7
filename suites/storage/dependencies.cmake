# ISA-L and libcurl are loaded when they are needed, so that the program starts without them.
set_property(GLOBAL APPEND PROPERTY gpubench_debian_packages libisal2 libcurl4)
find_path(GPUBENCH_ISAL_HEADERS isa-l/crc.h)
find_path(GPUBENCH_CURL_HEADERS curl/curl.h)
find_path(GPUBENCH_YAML_HEADERS yaml-cpp/yaml.h)
find_library(GPUBENCH_YAML NAMES libyaml-cpp.a yaml-cpp)
if(NOT GPUBENCH_ISAL_HEADERS OR NOT GPUBENCH_CURL_HEADERS OR NOT GPUBENCH_YAML_HEADERS
   OR NOT GPUBENCH_YAML)
  # An error only for an executable that names this suite.
  set_target_properties(gpubench_suite_storage PROPERTIES
    GPUBENCH_LACKS
    "ISA-L, libcurl and yaml-cpp (Debian's libisal-dev, libcurl4-openssl-dev and libyaml-cpp-dev)")
  return()
endif()
target_include_directories(gpubench_suite_storage SYSTEM PRIVATE
  "${GPUBENCH_ISAL_HEADERS}" "${GPUBENCH_CURL_HEADERS}" "${GPUBENCH_YAML_HEADERS}")
target_link_libraries(gpubench_suite_storage PUBLIC "${GPUBENCH_YAML}" PRIVATE gpubench_host_libraries)
target_compile_options(gpubench_suite_storage PRIVATE "$<$<CONFIG:Release>:-O2>")
