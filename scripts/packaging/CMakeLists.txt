# Everything finds the rest relative to itself, so an installation can be moved. That is also why
# the folder is `lib` on every system.
include(CMakePackageConfigHelpers)

install(TARGETS qrcuda DESTINATION "${QRCUDA_RUNTIME_DESTINATION}/bin" COMPONENT runtime)
install(TARGETS qrcuda_loader EXPORT qrcuda DESTINATION lib)
install(FILES ../../plugin/include/qrcuda.h DESTINATION include)

install(EXPORT qrcuda NAMESPACE qrcuda:: FILE qrcuda-config.cmake DESTINATION lib/cmake/qrcuda)
write_basic_package_version_file(qrcuda-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/qrcuda-config-version.cmake"
  DESTINATION lib/cmake/qrcuda)
configure_file(qrcuda.pc.in qrcuda.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/qrcuda.pc" DESTINATION lib/pkgconfig)

install(DIRECTORY ../../models DESTINATION share/qrcuda
  PATTERN "*.sol" EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES ../../plugin/example/host.c DESTINATION share/qrcuda)
install(FILES ../../README.md ../../LICENSE ../../CONTRIBUTING.md DESTINATION share/doc/qrcuda)
install(DIRECTORY ../../docs DESTINATION share/doc/qrcuda)
install(FILES qrcuda.1 DESTINATION share/man/man1)
install(FILES qrcuda.bash DESTINATION share/bash-completion/completions RENAME qrcuda)

# scripts/demo builds neither the window nor the Python module.
foreach(target qrcuda-gui qrcuda_python)
  if(TARGET ${target})
    install(CODE "if(NOT EXISTS [[$<TARGET_FILE:${target}>]])
      message(STATUS [[Left out, as it is not built: ${target}]])
    endif()")
  endif()
endforeach()

if(gtkmm_FOUND)
  install(TARGETS qrcuda-gui OPTIONAL)
  install(CODE "set(here [[${CMAKE_CURRENT_SOURCE_DIR}]])")
  install(CODE [=[if(EXISTS [[$<TARGET_FILE:qrcuda-gui>]])
    set(share "${CMAKE_INSTALL_PREFIX}/share")
    file(INSTALL "${here}/qrcuda-gui.1" DESTINATION "${share}/man/man1")
    file(INSTALL "${here}/qrcuda-gui.desktop" DESTINATION "${share}/applications")
    file(INSTALL "${here}/qrcuda-gui.svg" DESTINATION "${share}/icons/hicolor/scalable/apps")
    file(INSTALL "${here}/qrcuda-mime.xml" DESTINATION "${share}/mime/packages"
      TYPE FILE RENAME qrcuda.xml)
  endif()]=])
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The qrcuda project" CACHE STRING "The package's maintainer")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "It reads ASCEND models and AMPL .nl files, and solves them on the CPU or a CUDA GPU.")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/DebianDependencies.cmake")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_SOURCE_DIR}/triggers")
include(CPack)
