cmake_minimum_required(VERSION 3.25)
project(gpubench VERSION 0.1.0 LANGUAGES CXX)

set(GPUBENCH_BACKEND "" CACHE STRING "CUDA, HIP or NONE; detected if empty")
set(GPUBENCH_SUITES "" CACHE STRING "The suites to build in; all if empty")
option(GPUBENCH_TESTS "Build the tests" OFF)
option(GPUBENCH_WERROR "Treat warnings as errors" OFF)
option(GPUBENCH_SANITIZE "Build host code with ASan and UBSan" OFF)
option(GPUBENCH_UNITY "Compile the C++ files of a folder together" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Backend.cmake)
include(cmake/Options.cmake)
include(cmake/Suites.cmake)

add_subdirectory(src)

gpubench_add_builtin_suites(builtin_suites)
gpubench_add_executable(gpubench SUITES ${builtin_suites})

if(GPUBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
