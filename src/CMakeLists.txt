find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)

add_library(gpubench_host_libraries INTERFACE)
target_link_libraries(gpubench_host_libraries INTERFACE Boost::headers nlohmann_json::nlohmann_json)
# Only the headers: support/fmt_library.cpp holds the rest.
get_target_property(fmt_headers fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(gpubench_host_libraries SYSTEM INTERFACE ${fmt_headers})

set(not_in_worker host_streaming)
if(gpubench_backend STREQUAL "NONE")
  list(APPEND not_in_worker "/src/worker/device/gpu/")
endif()
if(gpubench_backend STREQUAL "HIP")
  find_path(GPUBENCH_AMD_SMI_HEADERS amd_smi/amdsmi.h HINTS "${CMAKE_HIP_COMPILER_ROCM_ROOT}/include")
  if(NOT GPUBENCH_AMD_SMI_HEADERS)
    message(WARNING "Without AMD SMI's header (ROCm's amd-smi-lib) there will be no thermal gate.")
  endif()
endif()
if(NOT GPUBENCH_AMD_SMI_HEADERS)
  list(APPEND not_in_worker "/amd_smi_sensors")
endif()

# The layers choose their own optimisation. Reading and judging large files must be fast; the rest
# mostly waits for a device, and optimising it would only slow the build.
set(CMAKE_CXX_FLAGS_RELEASE "")
gpubench_add_layer(support  PORTABLE OPTIMISE 1)
gpubench_add_layer(model    PORTABLE OPTIMISE 1 USES support)
gpubench_add_layer(io       PORTABLE OPTIMISE 2 USES model)
gpubench_add_layer(analysis PORTABLE OPTIMISE 1 USES model)
gpubench_add_layer(report   PORTABLE OPTIMISE 1 USES analysis io)
gpubench_add_layer(protocol PORTABLE OPTIMISE 1 USES io)
gpubench_add_layer(driver   PORTABLE OPTIMISE 0 USES protocol report)
gpubench_add_layer(worker            OPTIMISE 1 USES protocol EXCLUDE ${not_in_worker})
gpubench_add_layer(cli               OPTIMISE 0 USES driver worker)

# These loops are timed, and evict the CPU's cache before every sample, so they are always optimised.
target_sources(gpubench_worker PRIVATE worker/device/host/host_streaming.cpp)
set_source_files_properties(worker/device/host/host_streaming.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(gpubench_worker PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
gpubench_expose_folder(gpubench_worker PRIVATE kernels/common)
if(NOT GPUBENCH_SANITIZE AND NOT gpubench_backend STREQUAL "HIP")
  # So that the executable runs on a machine with an older C++ library.
  target_link_options(gpubench_support INTERFACE -static-libstdc++ -static-libgcc)
endif()

set(compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(NOT gpubench_backend STREQUAL "NONE")
  string(APPEND compiler ", ${CMAKE_${gpubench_backend}_COMPILER_ID} "
                         "${CMAKE_${gpubench_backend}_COMPILER_VERSION}")
endif()
list(JOIN gpubench_architectures ", " architectures)
set(build_info "${CMAKE_CURRENT_BINARY_DIR}/generated/build_info.cpp")
add_custom_target(gpubench_build_info BYPRODUCTS "${build_info}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${build_info}"
          "-DVERSION=${PROJECT_VERSION}" "-DCOMPILER=${compiler}" "-DARCHITECTURES=${architectures}"
          -P "${PROJECT_SOURCE_DIR}/cmake/BuildInfo.cmake")
add_dependencies(gpubench_worker gpubench_build_info)
target_sources(gpubench_worker PRIVATE "${build_info}")

include(../cmake/Embed.cmake)
set(shared_scripts collections.js elements.js units.js chart.js)
set(page_scripts runs.js winners.js sweeps.js roofline.js kernels.js cases.js page.js)
list(TRANSFORM shared_scripts PREPEND report/page/)
list(TRANSFORM page_scripts PREPEND report/page/)
gpubench_embed(gpubench_report shared_script ${shared_scripts})
gpubench_embed(gpubench_report page_script ${page_scripts})
gpubench_embed(gpubench_report history_script report/page/history.js)
gpubench_embed(gpubench_report page_style report/page/page.css)
gpubench_embed(gpubench_report page_frame report/page/page.html)
gpubench_embed(gpubench_cli new_cmake cli/new_project/CMakeLists.txt.in)
gpubench_embed(gpubench_cli new_suite cli/new_project/suite.cu.in)
gpubench_embed(gpubench_cli new_build cli/new_project/build.sh)
gpubench_embed(gpubench_cli new_nightly cli/new_project/nightly.sh)
gpubench_embed(gpubench_cli new_github_nightly cli/new_project/github_nightly.yml)
gpubench_embed(gpubench_cli new_gate cli/new_project/gate.sh)
gpubench_embed(gpubench_cli new_base cli/new_project/base.sh)
gpubench_embed(gpubench_cli new_github cli/new_project/github.yml)
gpubench_embed(gpubench_cli new_gitlab cli/new_project/gitlab.yml)
gpubench_embed(gpubench_cli new_accepted cli/new_project/accepted.txt)
gpubench_embed(gpubench_cli new_python_bench cli/new_project/python/bench.py.in)
gpubench_embed(gpubench_cli new_python_kernel cli/new_project/python/kernel.py.in)
gpubench_embed(gpubench_cli new_python_build cli/new_project/python/build.sh)
gpubench_embed(gpubench_cli new_python_gate cli/new_project/python/gate.sh)
gpubench_embed(gpubench_cli completion_script cli/completion.bash)

if(GPUBENCH_AMD_SMI_HEADERS)
  target_compile_definitions(gpubench_worker PRIVATE GPUBENCH_AMD_SMI)
  target_include_directories(gpubench_worker SYSTEM PRIVATE "${GPUBENCH_AMD_SMI_HEADERS}")
endif()
if(gpubench_backend STREQUAL "HIP")
  # The C++ compiler reads the runtime's header too.
  target_compile_definitions(gpubench_worker PRIVATE __HIP_PLATFORM_AMD__)
  target_include_directories(gpubench_worker SYSTEM PRIVATE "${CMAKE_HIP_COMPILER_ROCM_ROOT}/include")
  # For the runtime, and for AMD SMI and RCCL, which are loaded when they are needed.
  target_link_options(gpubench_worker INTERFACE "LINKER:-rpath,${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib")
  target_link_options(gpubench_worker INTERFACE "LINKER:--wrap=hipLaunchKernel") # see launch_log.cpp
elseif(gpubench_backend STREQUAL "CUDA")
  # cuBLAS, cuDNN and CUPTI are loaded when they are needed, from the toolkit if nowhere else.
  set(cupti "${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI")
  target_include_directories(gpubench_worker SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} "${cupti}/include")
  target_link_options(gpubench_worker INTERFACE
    "LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}" "LINKER:-rpath,${cupti}/lib64")
endif()

# Not as a target, which the installed package would then need; some builds of it have an archive.
foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
  set_property(TARGET gpubench_cli APPEND PROPERTY ${property}
               "$<TARGET_PROPERTY:CLI11::CLI11,INTERFACE_${property}>")
endforeach()
get_target_property(cli11_type CLI11::CLI11 TYPE)
if(NOT cli11_type STREQUAL "INTERFACE_LIBRARY")
  get_target_property(cli11_archive CLI11::CLI11 LOCATION)
  target_link_libraries(gpubench_cli INTERFACE "${cli11_archive}")
endif()
