# A project as its author wrote it from the manual of the release af88b7d. It must go on building
# and passing, so do not edit this folder.
cmake_minimum_required(VERSION 3.25)
project(released LANGUAGES CXX)

find_package(gpubench REQUIRED)
gpubench_enable_backend()

add_library(factor INTERFACE)
target_compile_definitions(factor INTERFACE FACTOR=2)

gpubench_add_suite(shared SOURCES commands.cpp LINK factor)
gpubench_add_executable(gpubench SOURCES suite.cu SUITES softmax shared LINK factor)
