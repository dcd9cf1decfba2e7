set(GPUBENCH_PRIMITIVES_TYPES "" CACHE STRING
    "More item types for the primitives suite, such as i16,f32; all gives rocThrust's whole matrix")
set(GPUBENCH_THRUST_CHECKOUT "" CACHE PATH
    "A checkout of CCCL or rocThrust for the primitives suite; the toolkit's own if empty")
set(GPUBENCH_PRIMITIVES_FLAGS "" CACHE STRING "More compiler flags for the primitives suite alone")

set(primitives_target gpubench_suite_primitives)
set(primitives_source "${CMAKE_CURRENT_LIST_DIR}")
set(primitives_generated "${CMAKE_CURRENT_BINARY_DIR}/primitives")

function(gpubench_add_primitives_types)
  set(known all i8 i16 i32 i64 i128 u32 u64 f32 f64 record512)
  string(TOLOWER "${GPUBENCH_PRIMITIVES_TYPES}" wanted)
  string(REGEX MATCHALL "[^,; ]+" wanted "${wanted}")
  foreach(type IN LISTS wanted)
    if(NOT type IN_LIST known)
      list(JOIN known ", " known)
      message(FATAL_ERROR "GPUBENCH_PRIMITIVES_TYPES names '${type}'; it takes: ${known}")
    endif()
  endforeach()
  # Not commas, at which nvcc would split the definition.
  list(JOIN wanted "/" wanted)
  target_compile_definitions(${primitives_target} PRIVATE GPUBENCH_PRIMITIVES_TYPES="/${wanted}/")
endfunction()

# Reading Thrust's headers takes as long as compiling a file's few types, so files share it.
function(gpubench_compile_primitives_together group)
  list(TRANSFORM ARGN REPLACE ".+" "${primitives_source}/\\0.cu" OUTPUT_VARIABLE sources)
  gpubench_compile_together(${primitives_target} ${group} ${sources})
endfunction()

gpubench_add_primitives_types()
if(GPUBENCH_PRIMITIVES_FLAGS)
  target_compile_options(${primitives_target} PRIVATE "SHELL:${GPUBENCH_PRIMITIVES_FLAGS}")
endif()
# As one file, the suite would leave all other cores idle for minutes.
set(kernel_sources_together "")
if(NOT GPUBENCH_PRIMITIVES_TYPES)
  gpubench_compile_primitives_together(plain checks declaration references)
  gpubench_compile_primitives_together(one_pass reductions scans selections)
  gpubench_compile_primitives_together(others elementwise sorted_ranges sorts transform)
endif()
if(GPUBENCH_THRUST_CHECKOUT)
  include("${primitives_source}/checkout.cmake")
endif()
