qrcuda_library(gui
  SOURCES block_picture.cpp blocks_page.cpp change_list.cpp chart_view.cpp curve_page.cpp
          devices_page.cpp document.cpp document_files.cpp equations_page.cpp file_commands.cpp
          formula.cpp links.cpp log_page.cpp menu_bar.cpp outcome_panel.cpp outline.cpp
          parameter_dialog.cpp profile_page.cpp results_page.cpp row_views.cpp snapshot.cpp
          sweep_page.cpp sweep_run.cpp table.cpp toolbar.cpp units_dialog.cpp value_entry.cpp
          variable_editor.cpp variables_page.cpp widgets.cpp window.cpp worker.cpp
  LINK qrcuda_sweep qrcuda_solver PkgConfig::gtkmm)
target_compile_options(qrcuda_gui PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)  # More only slows the build.
# Reading gtkmm's headers is most of the cost of each batch.
set_target_properties(qrcuda_gui PROPERTIES UNITY_BUILD_BATCH_SIZE 16)

add_executable(qrcuda-gui main.cpp)
target_link_libraries(qrcuda-gui PRIVATE qrcuda_gui)
add_dependencies(qrcuda-gui qrcuda_loadables)
