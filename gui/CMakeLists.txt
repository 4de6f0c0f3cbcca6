qrcuda_library(gui
  SOURCES menu_bar.cpp toolbar.cpp window.cpp dialogs/file_commands.cpp dialogs/help_window.cpp
          dialogs/parameter_dialog.cpp dialogs/units_dialog.cpp document/change_list.cpp
          document/document.cpp document/document_files.cpp document/outline.cpp document/places.cpp
          document/quantities.cpp document/recent_files.cpp document/resources.cpp
          document/snapshot.cpp document/sources.cpp document/sweep_run.cpp document/text_format.cpp
          document/worker.cpp pages/blocks_page.cpp pages/devices_page.cpp pages/equations_page.cpp
          pages/log_page.cpp pages/outcome_panel.cpp pages/profile_page.cpp pages/results_page.cpp
          pages/source_page.cpp pages/start_page.cpp pages/variable_editor.cpp
          pages/variables_page.cpp widgets/banner.cpp widgets/block_picture.cpp
          widgets/chart_view.cpp widgets/formula.cpp widgets/linked_text.cpp widgets/links.cpp
          widgets/markdown.cpp widgets/source_view.cpp widgets/study_form.cpp widgets/table.cpp
          widgets/value_entry.cpp widgets/widgets.cpp pages/studies/curve_page.cpp
          pages/studies/design_page.cpp pages/studies/fit_page.cpp pages/studies/study_page.cpp
          pages/studies/sweep_page.cpp pages/studies/uncertainty_page.cpp
  LINK qrcuda_study_host qrcuda_solver PkgConfig::gtkmm)
target_compile_options(qrcuda_gui PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)  # More only slows the build.
# Reading gtkmm's headers is most of the cost of each batch.
set_target_properties(qrcuda_gui PROPERTIES UNITY_BUILD_BATCH_SIZE 26)
qrcuda_embed(qrcuda_gui resources/new_model.a4c)

add_executable(qrcuda-gui main.cpp)
target_link_libraries(qrcuda-gui PRIVATE qrcuda_gui CLI11::CLI11)
add_dependencies(qrcuda-gui qrcuda_loadables)

# The window finds these at the same places in the build tree as in an installation.
set(share "${PROJECT_BINARY_DIR}/share")
file(MAKE_DIRECTORY "${share}/qrcuda" "${share}/doc/qrcuda")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/models" "${share}/qrcuda/models" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/docs" "${share}/doc/qrcuda/docs" SYMBOLIC)
configure_file(resources/ascend.lang "${share}/qrcuda/gtksourceview/ascend.lang" COPYONLY)
install(FILES resources/ascend.lang DESTINATION share/qrcuda/gtksourceview)
