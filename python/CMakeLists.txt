# The package `gpubench`: its Python files, the module that binds the layers, and the program.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir COMMAND_ERROR_IS_FATAL ANY
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
gpubench_mark_kernel_sources(native/compare.cu)
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources} native/compare.cu)
gpubench_compile_together(_native all ${sources})
gpubench_expose_folder(_native PRIVATE python/native)
gpubench_layer_targets(layers)
target_link_libraries(_native PRIVATE gpubench_own gpubench_host_libraries ${layers})
target_compile_options(_native PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1>")
# The frameworks bring a C++ library and a GPU runtime of their own, which must not meet ours.
target_link_options(_native PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map")
if(gpubench_backend STREQUAL "CUDA")
  target_link_libraries(_native PRIVATE CUDA::cudart_static)
elseif(gpubench_backend STREQUAL "HIP")
  set_target_properties(_native PROPERTIES LINKER_LANGUAGE HIP)
endif()

install(TARGETS _native LIBRARY DESTINATION gpubench COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS gpubench RUNTIME DESTINATION gpubench/bin COMPONENT python EXCLUDE_FROM_ALL)
