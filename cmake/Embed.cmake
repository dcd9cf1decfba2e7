# gpubench_embed(TARGET NAME FILE...) lets TARGET's sources #include "NAME.inc": the text of the
# files, joined, as one string literal. The build runs this same file with -P to write it.
if(CMAKE_SCRIPT_MODE_FILE)
  set(joined "")
  foreach(input IN LISTS INPUTS)
    file(READ "${input}" text)
    string(APPEND joined "${text}")
  endforeach()
  file(WRITE "${OUTPUT}" "R\"embedded(${joined})embedded\"\n")
  return()
endif()

function(gpubench_embed target name)
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" OUTPUT_VARIABLE inputs)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/generated")
  add_custom_command(OUTPUT "${folder}/${name}.inc" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DINPUTS=${inputs}" "-DOUTPUT=${folder}/${name}.inc"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${inputs} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
  target_sources(${target} PRIVATE "${folder}/${name}.inc")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
