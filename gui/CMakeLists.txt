qrcuda_library(gui
  SOURCES block_picture.cpp blocks_page.cpp chart_view.cpp devices_page.cpp document.cpp
          equations_page.cpp formula.cpp links.cpp outcome_panel.cpp outline.cpp
          parameter_dialog.cpp snapshot.cpp sweep_page.cpp table.cpp toolbar.cpp
          variable_editor.cpp variables_page.cpp widgets.cpp window.cpp worker.cpp
  LINK qrcuda_sweep qrcuda_solver PkgConfig::gtkmm)
target_compile_options(qrcuda_gui PRIVATE -O1)  # More only slows the build.

add_executable(qrcuda-gui main.cpp)
target_link_libraries(qrcuda-gui PRIVATE qrcuda_gui)
add_dependencies(qrcuda-gui qrcuda_loadables)
