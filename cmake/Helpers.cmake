# qrcuda_library(NAME SOURCES ... [LINK ...]): one layer, as the static library qrcuda_NAME.
function(qrcuda_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  add_library(qrcuda_${name} STATIC ${arg_SOURCES})
  target_include_directories(qrcuda_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(qrcuda_${name} PUBLIC ${arg_LINK})
endfunction()

# qrcuda_embed(TARGET FILE): lets TARGET's sources include FILE as a string, by its name + ".inc".
function(qrcuda_embed target file)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  file(READ "${source}" text)
  cmake_path(GET source FILENAME name)
  file(CONFIGURE OUTPUT "embedded/${name}.inc" CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")
endfunction()

# qrcuda_uses_modules(TARGET): lets a program find the modules that it loads, in ../lib.
function(qrcuda_uses_modules target)
  add_dependencies(${target} qrcuda_multifrontal)
  if(QRCUDA_HAS_CUDA)
    add_dependencies(${target} qrcuda_cuda)
  endif()
  # RPATH rather than RUNPATH, which is not searched when a sanitizer intercepts dlopen.
  target_link_options(${target} PRIVATE "LINKER:--disable-new-dtags")
  set_target_properties(${target} PROPERTIES BUILD_RPATH "$ORIGIN/../lib")
endfunction()
