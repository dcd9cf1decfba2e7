# Keeps each part of the tree to the headers that it may use, and compiles its files together.

# Lets `target` include "FOLDER/...", and nothing else of the tree. Includes are spelled from the
# root, so the build folder gets a root that holds only a link to FOLDER.
function(gpubench_expose_folder target scope folder)
  string(REPLACE "/" "-" name "${folder}")
  set(root "${PROJECT_BINARY_DIR}/views/${name}")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${root}/${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${root}/${folder}" SYMBOLIC)
  target_include_directories(${target} ${scope} "$<BUILD_INTERFACE:${root}>")
endfunction()

# Compiles these files of `target` as one, under the name `group`, so their private names must
# differ. Most of a file's compile time goes to libraries' templates, which they then share.
function(gpubench_compile_together target group)
  foreach(source IN LISTS ARGN)
    # A .cpp file that needs HIP's compiler cannot join those that the C++ compiler takes.
    get_source_file_property(language "${source}" LANGUAGE)
    if(language STREQUAL "HIP" AND source MATCHES "\\.cpp$")
      list(REMOVE_ITEM ARGN "${source}")
    endif()
  endforeach()
  list(LENGTH ARGN count)
  if(NOT GPUBENCH_UNITY OR count LESS 2)
    return()
  endif()
  list(GET ARGN 0 first)
  cmake_path(GET first EXTENSION LAST_ONLY extension)
  set_source_files_properties(${ARGN} PROPERTIES HEADER_FILE_ONLY ON)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
  list(JOIN includes "" includes)
  set(together "${CMAKE_CURRENT_BINARY_DIR}/together/${target}-${group}${extension}")
  file(CONFIGURE OUTPUT "${together}" CONTENT "${includes}" @ONLY)
  gpubench_mark_kernel_sources("${together}")
  target_sources(${target} PRIVATE "${together}")
  # GCC takes the included files for headers.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>"
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<CXX_COMPILER_ID:GNU>>:-Xcompiler=-Wno-subobject-linkage>")
endfunction()

# gpubench_add_layer(NAME [PORTABLE] [USES layer...] [EXCLUDE regex...] [OPTIMISE level])
# Makes src/NAME a target that sees the headers of the layers in USES, and of those that they use.
# A PORTABLE layer is the same for every backend, and cannot include a header that depends on one.
function(gpubench_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PORTABLE" "OPTIMISE" "USES;EXCLUDE")
  set(target gpubench_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp" "${name}/*.cu")
  foreach(pattern IN LISTS arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${pattern}")
  endforeach()
  gpubench_mark_kernel_sources(${sources})
  add_library(${target} OBJECT ${sources})
  add_library(gpubench::${name} ALIAS ${target})
  gpubench_expose_folder(${target} PUBLIC src/${name})
  list(TRANSFORM arg_USES PREPEND gpubench_)
  target_link_libraries(${target} PUBLIC gpubench_headers ${arg_USES}
                                  PRIVATE gpubench_own gpubench_host_libraries)
  if(arg_PORTABLE)
    target_compile_definitions(${target} PRIVATE GPUBENCH_PORTABLE_LAYER)
  else()
    target_link_libraries(${target} PUBLIC gpubench_api)
  endif()
  if(NOT GPUBENCH_SANITIZE)
    target_compile_options(${target} PRIVATE
      "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<CONFIG:Debug>>>:-O${arg_OPTIMISE};-DNDEBUG>")
  endif()
  foreach(extension cpp cu)
    set(group ${sources})
    list(FILTER group INCLUDE REGEX "\\.${extension}$")
    gpubench_compile_together(${target} all ${group})
  endforeach()
endfunction()
