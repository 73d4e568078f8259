# add_layer(FOLDER [USES FOLDER...] [LIBRARIES TARGET...])
#
# Makes a folder of src/ a target, named with _ for /. A layer can include only its own headers, the public ones, and
# those of the layers that it uses, directly or not: src/ is not on its include path, but a folder that holds a link to
# just that layer is. So a wrong dependency is a header that is not found.
function(add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  string(REPLACE "/" "_" name "${folder}")
  string(REPLACE "/" "_" used "${layer_USES}")
  set(headers "${PROJECT_BINARY_DIR}/layers/${name}")
  get_filename_component(above "${headers}/${folder}" DIRECTORY)
  file(MAKE_DIRECTORY "${above}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" "${headers}/${folder}" SYMBOLIC)

  foreach(below ${used})
    if(NOT TARGET ${below})
      message(FATAL_ERROR "${folder} uses ${below}, which is not a layer below it")
    endif()
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_library(${name} OBJECT ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${name} PUBLIC "${headers}")
  target_link_libraries(${name} PUBLIC ${used} ${layer_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY layer_objects "$<TARGET_OBJECTS:${name}>")
  set_property(GLOBAL APPEND PROPERTY layer_libraries ${layer_LIBRARIES})
endfunction()
