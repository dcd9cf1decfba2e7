find_package(GTest REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)

if(gpubench_backend STREQUAL "CUDA")
  find_path(GPUBENCH_RANGE_PROFILER_HEADERS cupti_range_profiler.h NO_DEFAULT_PATH
            PATHS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include")
  mark_as_advanced(GPUBENCH_RANGE_PROFILER_HEADERS)
endif()

# Tests may include anything, and have a main() of their own.
include_directories("${PROJECT_SOURCE_DIR}")
gpubench_layer_targets(layers)
list(REMOVE_ITEM layers gpubench::cli)

# One program from the *_test.cpp or *_test.cu files of every folder; a suite's only if it is built.
function(gpubench_add_tests target extension)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "*_test.${extension}")
  list(FILTER sources EXCLUDE REGEX "/tests/(kernels|suites|amd_smi|cupti|emulator|nvml)/")
  set(suites "")
  foreach(suite IN LISTS builtin_suites)
    file(GLOB own CONFIGURE_DEPENDS "kernels/${suite}/*_test.${extension}"
                                    "suites/${suite}/*_test.${extension}")
    list(APPEND sources ${own})
    list(APPEND suites gpubench_suite_${suite})
  endforeach()
  if(NOT sources)
    return()
  endif()
  gpubench_mark_kernel_sources(${sources})
  add_executable(${target} ${sources})
  gpubench_compile_together(${target} all ${sources})
  target_link_libraries(${target} PRIVATE
    gpubench_own ${suites} ${layers} gpubench_host_libraries GTest::gmock GTest::gtest_main)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O0>")
  add_test(NAME ${target} COMMAND ${target})
endfunction()

if(gpubench_backend STREQUAL "HIP")
  # Only its compiler can read the headers of the 16-bit types, or confuses lambdas.
  set_source_files_properties(suites/device/fp8_test.cpp worker/registration_test.cpp
                              PROPERTIES LANGUAGE HIP)
endif()
gpubench_add_tests(host_tests cpp)
if(NOT gpubench_backend STREQUAL "NONE")
  gpubench_add_tests(gpu_tests cu)
endif()

# With an RPATH in place of a RUNPATH, a stand-in is found before the real library even if that is
# on LD_LIBRARY_PATH, as in NVIDIA's containers.
add_library(prefers_stand_ins INTERFACE)
target_link_options(prefers_stand_ins INTERFACE LINKER:--disable-new-dtags)

add_library(nvidia-ml SHARED nvml/fake_library.cpp)
set_target_properties(nvidia-ml PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake_nvml)
target_link_libraries(nvidia-ml PRIVATE gpubench_own)
add_executable(nvml_tests nvml/sensors_test.cpp)
target_link_libraries(nvml_tests PRIVATE gpubench_own ${layers} nvidia-ml prefers_stand_ins GTest::gtest_main)
add_test(NAME nvml_tests COMMAND nvml_tests)

# Stand-ins for CUPTI and the driver, under their names.
if(GPUBENCH_RANGE_PROFILER_HEADERS)
  add_library(fake_cuda SHARED cupti/fake_driver.cpp)
  add_library(fake_cupti SHARED cupti/fake_library.cpp)
  set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  set_target_properties(fake_cupti PROPERTIES OUTPUT_NAME cupti SOVERSION ${CUDAToolkit_VERSION_MAJOR})
  add_executable(cupti_tests cupti/profiler_test.cpp)
  foreach(target fake_cuda fake_cupti cupti_tests)
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY fake_cupti)
    target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} "${GPUBENCH_RANGE_PROFILER_HEADERS}")
    target_compile_options(${target} PRIVATE -O0)
    target_link_libraries(${target} PRIVATE gpubench_own)
  endforeach()
  target_link_libraries(cupti_tests PRIVATE ${layers} fake_cuda fake_cupti prefers_stand_ins GTest::gtest_main)
  # The toolkit's folder is on the worker's run path, and holds the real CUPTI.
  target_link_options(cupti_tests BEFORE PRIVATE "LINKER:-rpath,$<TARGET_FILE_DIR:fake_cupti>")
  target_include_directories(host_tests SYSTEM PRIVATE "${GPUBENCH_RANGE_PROFILER_HEADERS}")
  add_test(NAME cupti_tests COMMAND cupti_tests)
endif()

# A stand-in for the library, under the name of the header's version.
if(GPUBENCH_AMD_SMI_HEADERS)
  file(STRINGS "${GPUBENCH_AMD_SMI_HEADERS}/amd_smi/amdsmi.h" version LIMIT_COUNT 1
       REGEX "^#define AMDSMI_LIB_VERSION_(YEAR|MAJOR) ")
  string(REGEX MATCH "[0-9]+" version "${version}")
  add_library(amd_smi SHARED amd_smi/fake_library.cpp)
  set_target_properties(amd_smi PROPERTIES SOVERSION ${version})
  target_include_directories(amd_smi SYSTEM PUBLIC "${GPUBENCH_AMD_SMI_HEADERS}")
  target_link_libraries(amd_smi PRIVATE gpubench_own)
  add_executable(amd_smi_tests amd_smi/inventory_test.cpp amd_smi/sensors_test.cpp)
  target_compile_definitions(amd_smi_tests PRIVATE __HIP_PLATFORM_AMD__)
  target_include_directories(amd_smi_tests SYSTEM PRIVATE "${CMAKE_HIP_COMPILER_ROCM_ROOT}/include")
  target_link_libraries(amd_smi_tests PRIVATE gpubench_own ${layers} amd_smi prefers_stand_ins GTest::gtest_main)
  add_test(NAME amd_smi_tests COMMAND amd_smi_tests)
endif()

gpubench_add_executable(fixtures SOURCES fixtures/fixtures.cu fixtures/authors.cu fixtures/mistakes.cu
                        fixtures/bottlenecks.cu fixtures/slowdowns.cu LINK gpubench_own)
if("primitives" IN_LIST builtin_suites)
  gpubench_add_executable(primitives_variants SOURCES fixtures/primitives_variants.cpp
                          SUITES primitives LINK gpubench_own)
endif()
if("tbe" IN_LIST builtin_suites)
  gpubench_add_executable(tbe_variants SOURCES fixtures/tbe_variants.cpp SUITES tbe LINK gpubench_own)
endif()
gpubench_add_executable(scripted_spaces SOURCES fixtures/tuning.cu LINK gpubench_own)

if(GPUBENCH_SANITIZE)
  add_library(optimised_containers OBJECT optimised_containers.cpp)
  target_link_libraries(optimised_containers PRIVATE gpubench_headers gpubench_own)
  target_compile_options(optimised_containers PRIVATE -O1)
  foreach(program gpubench fixtures host_tests scripted_spaces)
    # As an option, since those come before the program's own objects.
    target_link_options(${program} PRIVATE $<TARGET_OBJECTS:optimised_containers>)
    set_property(TARGET ${program} APPEND PROPERTY LINK_DEPENDS $<TARGET_OBJECTS:optimised_containers>)
    add_dependencies(${program} optimised_containers)
  endforeach()
endif()
