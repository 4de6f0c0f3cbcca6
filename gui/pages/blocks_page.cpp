#include "gui/pages/blocks_page.hpp"

#include <fmt/core.h>

#include <numeric>

#include "core/support/text.hpp"

namespace qrcuda::gui {
namespace {

Gtk::Widget& make_legend() {
  Gtk::Box& legend = make_column({});
  for (const BlockKind& kind : block_kinds) {
    Gtk::Label& label = *Gtk::make_managed<Gtk::Label>();
    label.set_markup(
        fmt::format("<span foreground='#{:06x}'>■</span> {}", kind.colour, kind.words));
    label.set_xalign(0);
    legend.append(label);
  }
  return legend;
}

std::string describe_blocks(const Report& report) {
  if (report.blocks == 0) return "There are no blocks until the system is square.";
  std::string text = fmt::format(
      "{} on {}; the largest has {}. The blocks of a level are solved together: {:.1f} on average, "
      "at most {}.",
      counted(report.blocks, "block"), counted(report.levels, "level"),
      counted(report.largest_block, "equation"), double(report.blocks) / std::max(report.levels, 1),
      report.widest_level);
  if (report.seconds.total == 0) return text;
  return text + fmt::format(" CPU: {} with {} and {}. GPU: {}.",
                            duration(report.single_equations.seconds + report.cpu_blocks.seconds),
                            counted(report.threads, "thread"), report.simd,
                            report.gpu_blocks.blocks > 0 ? duration(report.gpu_blocks.seconds)
                                                         : "not used");
}

}  // namespace

BlocksPage::BlocksPage(Document& document) : document_(document) {
  add_columns();
  table_.selected.connect([this](int number) { picture_.focus_on(block(number)); });
  table_.activated.connect([this](int number) {
    document_.show_equation.emit(shown_->block_list.equations[block(number).first_equation]);
  });
  Gtk::Box& zooms = make_row({&make_button("zoom out", "−", [this] { picture_.zoom(0.5); }),
                              &make_button("zoom in", "+", [this] { picture_.zoom(2); }),
                              &make_button("zoom all", "All", [this] { picture_.zoom(0); })});
  zooms.set_spacing(0);
  zooms.add_css_class("linked");
  picture_.set_size_request(380);
  picture_.set_hexpand(false);
  summary_.set_name("block summary");
  set_spacing(12);
  set_margin(8);
  append(picture_);
  append(make_column({&zooms, &make_legend()}));
  append(make_column({&summary_, &table_}));
  document.opened.connect([this] { update(); });
  document.changed.connect([this] { update(); });
  signal_map().connect([this] { update(); });
}

void BlocksPage::add_columns() {
  table_.add_text("First equation", 0, false, [this](int b) {
    return document_.outline->equation_name(shown_->block_list.equations[block(b).first_equation]);
  });
  table_.add_text("Size", 66, true,
                  [this](int b) { return std::to_string(block(b).equation_count); });
  table_.add_text("Level", 56, true, [this](int b) { return std::to_string(block(b).level + 1); });
  table_.add_text("Steps", 56, true, [this](int b) {
    return block(b).place >= Place::Cpu ? std::to_string(block(b).iterations) : "";
  });
  for (const bool on_gpu : {false, true}) {
    table_.add_text(on_gpu ? "GPU time" : "CPU time", 84, true, [this, on_gpu](int b) {
      const bool ran_there =
          block(b).place != Place::NotReached && (block(b).place == Place::Gpu) == on_gpu;
      return ran_there ? duration(block(b).seconds) : "";
    });
  }
  table_.add_text("Status", 80, false, [this](int b) {
    return block(b).status != Status::Converged  ? "failed"
           : block(b).place == Place::NotReached ? "waiting"
                                                 : "solved";
  });
}

// Failures first, and then the slowest and largest.
void BlocksPage::update() {
  table_.set_rows({});
  picture_.show_blocks(nullptr, nullptr);
  if (!document_.outline || !get_mapped()) return;
  const bool has_run = document_.report && !document_.report->block_list.blocks.empty();
  shown_ = has_run
               ? document_.report
               : std::shared_ptr<const Report>(document_.snapshot, &document_.snapshot->analysis);
  std::vector<int> rows(shown_->block_list.blocks.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, std::greater<>(), [&](int b) {
    return std::tuple(block(b).status != Status::Converged, block(b).seconds,
                      block(b).equation_count);
  });
  table_.set_rows(rows);
  picture_.show_blocks(&document_.outline->system, &shown_->block_list);
  summary_.set_text(describe_blocks(*shown_));
}

}  // namespace qrcuda::gui
