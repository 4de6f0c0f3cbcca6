#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/chart_view.hpp"

namespace qrcuda::gui {

// The hardware that the chosen solver sees, and its saturation benchmark.
class DevicesPage : public Gtk::Box {
 public:
  explicit DevicesPage(Document& document);

 private:
  void update();
  void add_device(const gpu::Device& device);
  Gtk::Button& make_benchmark_button(const plugin::Settings& place, bool is_usable);
  void run_benchmark(const plugin::Settings& place);

  Document& document_;
  Gtk::Box& list_ = make_column({});
  Gtk::Label& result_ = make_paragraph();
  ChartView chart_{
      "saturation chart",
      "The benchmark times the open model's residuals for more and more vectors at once."};
  std::vector<Gtk::Button*> usable_buttons_;
};

}  // namespace qrcuda::gui
