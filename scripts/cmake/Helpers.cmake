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

# qrcuda_loadable(TARGET FOLDER SOURCES ... LINK ...): a library that is loaded at run time from
# FOLDER, which is the same in the build tree as in an installation.
function(qrcuda_loadable target folder)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  add_library(${target} MODULE ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${arg_LINK})
  # Its code stays mapped once it is unloaded, as OpenMP's idle threads would crash without it.
  target_link_options(${target} PRIVATE "LINKER:-z,nodelete")
  if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)  # Clang leaves its run time to the program.
    target_link_options(${target} PRIVATE "LINKER:--no-undefined")
  endif()
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  add_dependencies(qrcuda_loadables ${target})
  install(TARGETS ${target} DESTINATION "${QRCUDA_RUNTIME_DESTINATION}/${folder}"
    COMPONENT runtime)
endfunction()
add_custom_target(qrcuda_loadables)

# qrcuda_module(NAME SOURCES ... LINK ...): a part of qrcuda that is loaded only when it is needed.
function(qrcuda_module name)
  qrcuda_loadable(qrcuda_${name} lib/qrcuda ${ARGN})
endfunction()

# qrcuda_plugin(NAME SOURCES ... LINK ...): a solver plugin.
function(qrcuda_plugin name)
  qrcuda_loadable(${name}_plugin lib/qrcuda/plugins ${ARGN})
  set_target_properties(${name}_plugin PROPERTIES PREFIX "" OUTPUT_NAME ${name})
endfunction()
