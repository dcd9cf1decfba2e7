# The commands of a project that has its own gpubench. They are macros because a language must be
# enabled in the folder that uses it, and FetchContent's is another.

# gpubench_add_executable(TARGET [SOURCES file...] [SUITES name...] [LINK target...])
macro(gpubench_add_executable)
  gpubench_enable_backend()
  gpubench_define_executable(${ARGV})
endmacro()

# gpubench_add_suite(NAME SOURCES file... [LINK target...]), for sources that executables share.
macro(gpubench_add_suite)
  gpubench_enable_backend()
  gpubench_define_suite(${ARGV})
endmacro()

set_property(GLOBAL PROPERTY gpubench_cmake_folder "${CMAKE_CURRENT_LIST_DIR}")

# Those two call this. After FetchContent, call it ahead of any other target that has .cu files.
macro(gpubench_enable_backend)
  if(NOT gpubench_backend)
    if(CMAKE_CURRENT_FUNCTION)
      message(FATAL_ERROR "Call gpubench_enable_backend() outside any function first: "
                          "CMake cannot enable a language within one.")
    endif()
    get_property(gpubench_cmake_folder GLOBAL PROPERTY gpubench_cmake_folder)
    include("${gpubench_cmake_folder}/Backend.cmake")
  endif()
endmacro()

# Has the backend's compiler take the .cu files among ARGN; without a GPU they are plain C++.
function(gpubench_mark_kernel_sources)
  set(pattern "\\.cu$")
  if(gpubench_backend STREQUAL "HIP")
    # A kernel's CPU twin uses the 16-bit types, whose headers only the HIP compiler can read.
    string(APPEND pattern "|/kernels/[^/]+/[^/]+\\.cpp$")
  endif()
  list(FILTER ARGN INCLUDE REGEX "${pattern}")
  if(NOT ARGN)
    return()
  endif()
  if(gpubench_backend STREQUAL "HIP")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE HIP)
  elseif(gpubench_backend STREQUAL "NONE")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()

function(gpubench_compile_benchmarks target)
  foreach(language CXX CUDA HIP)
    get_target_property(standard ${target} ${language}_STANDARD)
    if(NOT standard MATCHES "^2")
      set_target_properties(${target} PROPERTIES ${language}_STANDARD 20)
    endif()
  endforeach()
  # Without a build type, CMake would have unoptimised code timed.
  target_compile_options(${target} PRIVATE "$<$<CONFIG:>:-O3>")
  target_link_libraries(${target} PUBLIC gpubench::api)
endfunction()

macro(gpubench_refuse_stray_arguments command)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${command}() does not know what '${arg_UNPARSED_ARGUMENTS}' is; "
                        "put SOURCES before files and LINK before libraries")
  endif()
endmacro()

# An object library, since a linker would drop the registrations from an archive.
function(gpubench_define_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  gpubench_refuse_stray_arguments(gpubench_add_suite)
  gpubench_mark_kernel_sources(${arg_SOURCES})
  add_library(gpubench_suite_${name} OBJECT ${arg_SOURCES})
  add_library(gpubench::suite_${name} ALIAS gpubench_suite_${name})
  gpubench_compile_benchmarks(gpubench_suite_${name})
  target_link_libraries(gpubench_suite_${name} PUBLIC ${arg_LINK})
  set_property(GLOBAL APPEND PROPERTY gpubench_suites ${name})
endfunction()

function(gpubench_suite_targets result)
  get_property(known GLOBAL PROPERTY gpubench_suites)
  set(targets "")
  foreach(name IN LISTS ARGN)
    string(TOLOWER "${name}" lower_name)
    if(NOT name IN_LIST known AND lower_name IN_LIST known)
      set(name ${lower_name})
    elseif(NOT name IN_LIST known)
      list(JOIN known ", " known)
      message(FATAL_ERROR "There is no suite '${name}'; the suites are: ${known}")
    endif()
    get_target_property(lacking gpubench::suite_${name} GPUBENCH_LACKS)
    if(lacking)
      message(FATAL_ERROR "The suite ${name} needs ${lacking}.")
    endif()
    list(APPEND targets gpubench::suite_${name})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# Tells the program how it was built, and which built-in suites it lacks. Runs at every build, so
# that the commit is current.
function(gpubench_record_project_info target suites)
  get_property(lacking GLOBAL PROPERTY gpubench_builtin_suites)
  list(TRANSFORM suites REPLACE "gpubench::suite_" "")
  list(REMOVE_ITEM lacking ${suites} "")
  list(JOIN lacking "," lacking)
  set(project "")
  if(NOT PROJECT_SOURCE_DIR STREQUAL gpubench_SOURCE_DIR OR NOT TARGET gpubench_worker)
    set(project "${PROJECT_SOURCE_DIR}")
  endif()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${target}_project_info.cpp")
  add_custom_target(${target}_project_info BYPRODUCTS "${source}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DPROJECT=${project}" "-DOUTPUT=${source}" "-DLACKING=${lacking}"
            "-DARCHITECTURES=$<JOIN:$<TARGET_PROPERTY:${target},${gpubench_backend}_ARCHITECTURES>,$<COMMA> >"
            "-DBUILD_TYPE=$<CONFIG>"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ProjectInfo.cmake")
  add_dependencies(${target} ${target}_project_info)
  target_sources(${target} PRIVATE "${source}")
endfunction()

# The linker keeps the first copy of an inline function, so the least optimised come last.
function(gpubench_layer_targets result)
  set(layers io support model analysis report protocol worker driver cli)
  list(TRANSFORM layers PREPEND gpubench::)
  set(${result} ${layers} PARENT_SCOPE)
endfunction()

function(gpubench_define_executable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;SUITES;LINK")
  gpubench_refuse_stray_arguments(gpubench_add_executable)
  gpubench_suite_targets(suites ${arg_SUITES})
  gpubench_mark_kernel_sources(${arg_SOURCES})
  add_executable(${target} ${arg_SOURCES})
  gpubench_compile_benchmarks(${target})
  gpubench_record_project_info(${target} "${suites}")
  gpubench_layer_targets(layers)
  target_link_libraries(${target} PRIVATE ${suites} ${layers} ${arg_LINK})
  if(gpubench_backend STREQUAL "CUDA")
    target_link_libraries(${target} PRIVATE CUDA::cudart_static)
  elseif(gpubench_backend STREQUAL "HIP")
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE HIP)
  endif()
endfunction()
