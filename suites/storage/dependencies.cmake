# ISA-L is loaded when it is needed, so that the program starts without it.
find_path(GPUBENCH_ISAL_HEADERS isa-l/crc.h REQUIRED)
find_path(GPUBENCH_YAML_HEADERS yaml-cpp/yaml.h REQUIRED)
find_library(GPUBENCH_YAML NAMES libyaml-cpp.a yaml-cpp REQUIRED)
target_include_directories(gpubench_suite_storage SYSTEM PRIVATE
  "${GPUBENCH_ISAL_HEADERS}" "${GPUBENCH_YAML_HEADERS}")
target_link_libraries(gpubench_suite_storage PUBLIC "${GPUBENCH_YAML}" PRIVATE gpubench_host_libraries)
target_compile_options(gpubench_suite_storage PRIVATE "$<$<CONFIG:Release>:-O2>")
