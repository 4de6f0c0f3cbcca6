#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>

#include "gui/window.hpp"

int main(int argc, char** argv) try {
  // A second pool of spinning threads would fight the solver's for the processors.
  setenv("OPENBLAS_NUM_THREADS", "1", 0);
  CLI::App options("The window of qrcuda.", "qrcuda-gui");
  std::string file;
  std::vector<std::string> libraries;
  options.add_option("FILE", file, "A model file, or a saved case");
  options.add_option("--functions", libraries, "A library with functions that models call")
      ->type_name("LIBRARY")
      ->allow_extra_args(false);
  options.set_version_flag("--version", "qrcuda-gui " QRCUDA_VERSION);
  try {
    options.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return options.exit(error) == 0 ? 0 : 2;
  }
  if (gtk_init_check() == FALSE) {
    std::fputs("qrcuda-gui: there is no display to open a window on\n", stderr);
    return 2;
  }
  const auto application = Gtk::Application::create("", Gio::Application::Flags::NON_UNIQUE);
  qrcuda::gui::Document document;
  document.libraries = libraries;
  qrcuda::gui::Window window(document);
  application->signal_activate().connect([&] {
    application->add_window(window);
    window.present();
    if (!file.empty()) document.open(file, "");
  });
  window.signal_hide().connect([&] { application->quit(); });
  const int status = application->run();
  // A model that is still loading cannot be interrupted, but a file that is being saved must be
  // whole.
  while (document.is_saving()) {
    Glib::MainContext::get_default()->iteration(true);
  }
  std::quick_exit(status);
} catch (const std::exception& error) {
  std::fprintf(stderr, "qrcuda-gui: %s\n", error.what());
  return 2;
}
