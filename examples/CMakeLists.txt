cmake_minimum_required(VERSION 3.25)
project(examples LANGUAGES CXX)

find_package(gpubench REQUIRED)

gpubench_add_executable(gpubench
  SOURCES minimal.cu my_softmax.cu softmax_variant.cu layernorm.cu matmul.cu from_nvbench.cu
  SUITES softmax
  LINK CUDA::cublas)

add_executable(sort_and_search sort_and_search.cpp)
target_link_libraries(sort_and_search gpubench::kernels_primitives)
