# The kernels and their tests, compiled as C++ for the emulator: emulated_32 and emulated_64, by the
# width of a warp. A project of its own, since it needs neither the harness nor a GPU toolkit.
cmake_minimum_required(VERSION 3.25)
project(gpubench_emulated LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "The emulator needs clang: GCC ignores the section of a template's variable.")
endif()
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)
find_package(GTest REQUIRED)
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
get_filename_component(root ../.. ABSOLUTE)
include_directories("${root}" "${root}/include")
include_directories(SYSTEM include)
add_compile_definitions(GPUBENCH_HIP __HIP__)
# A HIP compiler declares __device__ and its like before the first line, too.
add_compile_options("SHELL:-include hip/hip_runtime.h" -O1 -fno-strict-aliasing -ffp-contract=off
                    -Wall -Wextra -Werror -Wno-missing-field-initializers -Wno-pass-failed
                    -Wno-deprecated-declarations)
link_libraries(Boost::context GTest::gtest_main)

# Appends to `list` one source that includes all of ARGN, which then share the cost of their headers.
function(add_together list name)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n")
  list(JOIN ARGN "" includes)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "${includes}")
  set(${list} ${${list}} "${PROJECT_BINARY_DIR}/${name}.cpp" PARENT_SCOPE)
endfunction()

# What holds device code is compiled for each width, and the rest once.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE "${root}/kernels" "${root}/kernels/*")
foreach(name IN LISTS folders)
  file(GLOB kernels CONFIGURE_DEPENDS "${root}/kernels/${name}/*.cu")
  if(kernels)
    add_together(device_code kernels_${name} ${kernels})
  endif()
endforeach()
add_together(device_code streaming "${root}/src/worker/device/gpu/streaming.cu")
file(GLOB references CONFIGURE_DEPENDS "${root}/kernels/*/*.cpp")
add_together(host_code references ${references})
file(GLOB tests CONFIGURE_DEPENDS "${root}/tests/kernels/*/*_test.cu" *_test.cu)
foreach(test IN LISTS tests)
  file(STRINGS "${test}" kernels REGEX "__global__")
  if(kernels)
    list(APPEND tests_with_kernels "${test}")
    list(REMOVE_ITEM tests "${test}")
  endif()
endforeach()
add_together(device_code tests_with_kernels ${tests_with_kernels})
add_together(host_code tests ${tests})
add_library(host_code OBJECT ${host_code})

foreach(width 32 64)
  add_library(emulator_${width} OBJECT block.cpp grid.cpp)
  target_compile_options(emulator_${width} PRIVATE -O2)
  # The linker keeps the first copy of an inline function, which must be that of this width.
  add_executable(emulated_${width} ${device_code})
  target_link_libraries(emulated_${width} PRIVATE emulator_${width} host_code)
  target_compile_definitions(emulated_${width} PRIVATE EXPECTED_WARP_SIZE=${width})
endforeach()
target_compile_definitions(emulator_64 PUBLIC __GFX9__)

# ASan cannot follow a change of stacks, which only its check of returned frames would need.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(emulated_64 PRIVATE ${sanitizers} -fsanitize-address-use-after-return=never
                       -gline-tables-only)
target_link_options(emulated_64 PRIVATE ${sanitizers})
