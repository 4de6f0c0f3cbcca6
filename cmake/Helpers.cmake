# qrcuda_library(NAME SOURCES ... [LINK ...]): one layer, as the static library qrcuda_NAME.
function(qrcuda_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  add_library(qrcuda_${name} STATIC ${arg_SOURCES})
  target_include_directories(qrcuda_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(qrcuda_${name} PUBLIC ${arg_LINK})
endfunction()

# qrcuda_embed(TARGET FILE): lets TARGET's sources `#include "FILE.inc"` as a string literal.
function(qrcuda_embed target file)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  file(READ "${source}" text)
  file(CONFIGURE OUTPUT "embedded/${file}.inc" CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")
endfunction()
