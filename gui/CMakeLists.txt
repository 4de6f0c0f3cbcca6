qrcuda_library(gui
  SOURCES menu_bar.cpp toolbar.cpp window.cpp dialogs/file_commands.cpp dialogs/parameter_dialog.cpp
          dialogs/units_dialog.cpp document/document.cpp document/document_files.cpp
          document/outline.cpp document/snapshot.cpp document/sweep_run.cpp document/worker.cpp
          pages/blocks_page.cpp pages/change_list.cpp pages/curve_page.cpp pages/devices_page.cpp
          pages/equations_page.cpp pages/log_page.cpp pages/outcome_panel.cpp pages/profile_page.cpp
          pages/results_page.cpp pages/sweep_page.cpp pages/variable_editor.cpp
          pages/variables_page.cpp widgets/block_picture.cpp widgets/chart_view.cpp
          widgets/formula.cpp widgets/links.cpp widgets/row_views.cpp widgets/table.cpp
          widgets/value_entry.cpp widgets/widgets.cpp
  LINK qrcuda_sweep qrcuda_solver PkgConfig::gtkmm)
target_compile_options(qrcuda_gui PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)  # More only slows the build.
# Reading gtkmm's headers is most of the cost of each batch.
set_target_properties(qrcuda_gui PROPERTIES UNITY_BUILD_BATCH_SIZE 16)

add_executable(qrcuda-gui main.cpp)
target_link_libraries(qrcuda-gui PRIVATE qrcuda_gui)
add_dependencies(qrcuda-gui qrcuda_loadables)
