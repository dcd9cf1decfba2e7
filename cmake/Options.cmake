# Three interface targets: gpubench_headers gives <gpubench/...>, gpubench_api adds the backend to
# that, and gpubench_own holds the warnings for this project's own code.

foreach(language CXX CUDA HIP)
  set(CMAKE_${language}_STANDARD 20)
  set(CMAKE_${language}_STANDARD_REQUIRED ON)
  set(CMAKE_${language}_EXTENSIONS OFF)
endforeach()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_program(GPUBENCH_CCACHE ccache)
if(GPUBENCH_CCACHE AND PROJECT_IS_TOP_LEVEL)
  foreach(language CXX CUDA HIP)
    set(CMAKE_${language}_COMPILER_LAUNCHER "${GPUBENCH_CCACHE}")
  endforeach()
endif()

add_library(gpubench_headers INTERFACE)
target_include_directories(gpubench_headers INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
target_compile_features(gpubench_headers INTERFACE cxx_std_20)

add_library(gpubench_api INTERFACE)
add_library(gpubench::api ALIAS gpubench_api)
target_link_libraries(gpubench_api INTERFACE gpubench_headers)
target_include_directories(gpubench_api INTERFACE "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
if(NOT gpubench_backend STREQUAL "NONE")
  target_compile_definitions(gpubench_api INTERFACE GPUBENCH_${gpubench_backend})
endif()
target_compile_options(gpubench_api INTERFACE
  "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>")

if(gpubench_backend STREQUAL "CUDA" AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 14)
  # It relies on the names in nvcc's generated code, which later versions may change.
  target_compile_options(gpubench_api INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-includegpubench/detail/nvcc_lambdas.hpp>")
endif()
if(gpubench_backend STREQUAL "CUDA" AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
  # GCC 14 warns of the visibility of every lambda that captures one of this nvcc's wrappers.
  target_compile_options(gpubench_api INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-attributes>")
endif()

add_library(gpubench_own INTERFACE)
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(GPUBENCH_WERROR)
  list(APPEND warnings -Werror)
  target_compile_options(gpubench_own INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees overlapping copies in std::string's own code (its bug 105329).
  target_compile_options(gpubench_own INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # It blames each caller of std::stable_sort for a deprecated call within libstdc++ 12.
  target_compile_options(gpubench_own INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-deprecated-declarations>")
endif()
list(JOIN warnings "," nvcc_warnings)
target_compile_options(gpubench_own INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX,HIP>:${warnings}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${nvcc_warnings}>")

if(GPUBENCH_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(gpubench_headers INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers}>")
  target_link_options(gpubench_headers INTERFACE ${sanitizers})
endif()
