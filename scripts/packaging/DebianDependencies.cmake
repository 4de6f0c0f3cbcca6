# CPack runs this on the staged files. Its own search would make the package depend on GTK, MPI,
# CUDA and ASCEND, none of which a solve needs.
set(root "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
set(scratch "${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps")
file(WRITE "${scratch}/debian/control" "")

function(find_packages_for result)
  list(TRANSFORM ARGN PREPEND "${root}/")
  file(GLOB binaries ${ARGN})
  if(binaries)
    execute_process(COMMAND dpkg-shlibdeps -O --warnings=0 ${binaries}
      WORKING_DIRECTORY "${scratch}" OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE
      COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "shlibs:Depends=" "" found "${found}")
    set(${result} "${found}" PARENT_SCOPE)
  endif()
endfunction()

find_packages_for(CPACK_DEBIAN_PACKAGE_DEPENDS bin/qrcuda lib/libqrcuda.so.1
  lib/qrcuda/libqrcuda_balls.so lib/qrcuda/libqrcuda_multifrontal.so
  lib/qrcuda/libqrcuda_optimisers.so lib/qrcuda/plugins/qrcuda.so)
find_packages_for(CPACK_DEBIAN_PACKAGE_RECOMMENDS bin/qrcuda-gui lib/qrcuda/libqrcuda_mpi.so
  lib/qrcuda/plugins/kinsol.so)
