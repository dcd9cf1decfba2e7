find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp *.cu)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/")
if(gpubench_backend STREQUAL "NONE")
  list(FILTER core_sources EXCLUDE REGEX "/src/device/gpu/")
endif()
gpubench_mark_kernel_sources(${core_sources})

add_library(gpubench_host_libraries INTERFACE)
target_link_libraries(gpubench_host_libraries INTERFACE
  Boost::headers fmt::fmt-header-only nlohmann_json::nlohmann_json)

add_library(gpubench_core STATIC ${core_sources})
target_link_libraries(gpubench_core
  PUBLIC gpubench_api
  PRIVATE gpubench_own gpubench_host_libraries Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(gpubench_core PRIVATE "$<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O2>")

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_library(gpubench_cli OBJECT ${cli_sources})
target_link_libraries(gpubench_cli
  PUBLIC gpubench_core
  PRIVATE gpubench_own gpubench_host_libraries CLI11::CLI11)
# Reading flags takes no time worth the minute that optimising CLI11 would add to the build.
target_compile_options(gpubench_cli PRIVATE -O0)
