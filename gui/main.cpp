#include <cstdio>
#include <cstdlib>

#include "gui/window.hpp"

int main(int argc, char** argv) {
  // A second pool of spinning threads would fight the solver's for the processors.
  setenv("OPENBLAS_NUM_THREADS", "1", 0);
  const std::string_view word = argc > 1 ? argv[1] : "";
  if (argc > 2 || word.starts_with('-')) {
    const bool is_asked = argc == 2 && (word == "--help" || word == "-h" || word == "--version");
    std::fputs(
        word == "--version" ? "qrcuda-gui " QRCUDA_VERSION "\n" : "usage: qrcuda-gui [FILE]\n",
        is_asked ? stdout : stderr);
    return is_asked ? 0 : 2;
  }
  if (gtk_init_check() == FALSE) {
    std::fputs("qrcuda-gui: there is no display to open a window on\n", stderr);
    return 2;
  }
  const auto application = Gtk::Application::create("", Gio::Application::Flags::NON_UNIQUE);
  qrcuda::gui::Document document;
  qrcuda::gui::Window window(document);
  application->signal_activate().connect([&] {
    application->add_window(window);
    window.present();
    if (!word.empty()) document.open(word, "");
  });
  window.signal_hide().connect([&] { application->quit(); });
  const int status = application->run();
  // A model that is still loading cannot be interrupted, but a file that is being saved must be
  // whole.
  while (document.is_saving()) {
    Glib::MainContext::get_default()->iteration(true);
  }
  std::quick_exit(status);
}
