#include "gui/pages/devices_page.hpp"

#include <fmt/core.h>

#include "hosts/session/benchmark_results.hpp"
#include "hosts/session/device_facts.hpp"

namespace qrcuda::gui {

DevicesPage::DevicesPage(Document& document) : document_(document) {
  list_.set_name("devices");
  list_.set_margin_end(12);
  result_.set_name("saturation result");
  Gtk::Widget& left = scrolled(list_);
  left.set_size_request(560);
  left.set_hexpand(false);
  set_spacing(12);
  set_margin(8);
  append(left);
  append(make_column({&chart_, &result_}));
  document.solver_changed.connect([this] { update(); });
  document.busy_changed.connect([this] {
    for (Gtk::Button* button : usable_buttons_)
      button->set_sensitive(!document_.is_busy() && document_.outline);
  });
}

void DevicesPage::update() {
  usable_buttons_.clear();
  clear(list_);
  if (!document_.hardware) return list_.append(make_label("Testing the hardware…", "dim-label"));
  const Hardware& hardware = *document_.hardware;
  if (!hardware.no_gpu_reason.empty()) {
    list_.append(make_row({&make_label("No GPU is available", "heading"), &spacer(),
                           &make_benchmark_button({}, false)}));
    list_.append(make_paragraph(fmt::format("The reason: {}.", hardware.no_gpu_reason)));
  }
  for (const gpu::Device& device : hardware.devices) add_device(device);
  list_.append(make_row(
      {&make_label(hardware.no_gpu_reason.empty() ? "CPU" : "This CPU will be used", "heading"),
       &spacer(), &make_benchmark_button({{"backend", "cpu"}}, true)}));
  list_.append(make_paragraph(cpu_text(hardware)));
}

void DevicesPage::add_device(const gpu::Device& device) {
  const plugin::Settings place{{"backend", "cuda"}, {"gpu_device", std::to_string(device.number)}};
  list_.append(
      make_row({&make_label(fmt::format("GPU {}: {}", device.number, device.name), "heading"),
                &spacer(), &make_benchmark_button(place, device.fault.empty())}));
  auto& grid = *Gtk::make_managed<Gtk::Grid>();
  grid.set_column_spacing(12);
  const auto facts = facts_of(device);
  const int rows = static_cast<int>(facts.size()) / 2;
  for (int k = 0; k < std::ssize(facts); ++k) {
    const bool is_last = k == 2 * rows;  // The self-test, which may have a long story.
    const int column = is_last ? 0 : 2 * (k / rows);
    const int row = is_last ? rows : k % rows;
    auto& label =
        *Gtk::make_managed<Gtk::Label>(facts[k].first, Gtk::Align::START, Gtk::Align::START);
    label.add_css_class("dim-label");
    grid.attach(label, column, row);
    grid.attach(make_paragraph(facts[k].second, !is_last               ? nullptr
                                                : device.fault.empty() ? "success"
                                                                       : "error"),
                column + 1, row, is_last ? 3 : 1);
  }
  list_.append(grid);
}

Gtk::Button& DevicesPage::make_benchmark_button(const plugin::Settings& place, bool is_usable) {
  Gtk::Button& button = make_button("benchmark", "Find the saturation point",
                                    [this, place] { run_benchmark(place); });
  button.set_sensitive(false);
  if (is_usable && document_.solver()->table().measure != nullptr)
    usable_buttons_.push_back(&button);
  return button;
}

void DevicesPage::run_benchmark(const plugin::Settings& place) {
  document_.request("Measuring", [this, place](Session& session, plugin::Controls controls) {
    controls.settings.insert(controls.settings.end(), place.begin(), place.end());
    const std::string json =
        session.solver().measure("saturation", session.model().state(), controls);
    return [this, results = present_benchmark(json)] {
      chart_.set_figure({results.chart});
      result_.set_text(results.headline);
    };
  });
}

}  // namespace qrcuda::gui
