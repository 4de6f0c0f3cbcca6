#include "gui/widgets/block_picture.hpp"

#include "gui/widgets/chart_view.hpp"

namespace qrcuda::gui {

const BlockKind& kind_of(const BlockRun& run) {
  return run.status != Status::Converged ? block_kinds.back()
                                         : block_kinds[std::min<size_t>(size_t(run.place), 3)];
}

BlockPicture::BlockPicture() {
  set_name("block picture");
  set_expand();
  set_draw_func([this](const Cairo::RefPtr<Cairo::Context>& cairo, int, int) { draw(*cairo); });
  const auto motion = Gtk::EventControllerMotion::create();
  motion->signal_motion().connect([this](double x, double y) {
    std::tie(pointer_x_, pointer_y_) = std::pair{x, y};
  });
  const auto wheel = Gtk::EventControllerScroll::create();
  wheel->set_flags(Gtk::EventControllerScroll::Flags::VERTICAL);
  wheel->signal_scroll().connect(
      [this](double, double turn) {
        zoom_at(std::pow(1.4, -turn), pointer_x_, pointer_y_);
        return true;
      },
      false);
  const auto drag = Gtk::GestureDrag::create();
  drag->signal_drag_begin().connect([this](double, double) {
    std::tie(drag_left_, drag_top_) = std::pair{left_, top_};
  });
  drag->signal_drag_update().connect([this](double x, double y) {
    look_at(drag_left_ - x * span_ / side(), drag_top_ - y * span_ / side(), span_);
  });
  add_controller(motion);
  add_controller(wheel);
  add_controller(drag);
}

void BlockPicture::show_blocks(const System* system, const BlockList* list) {
  system_ = system;
  list_ = list;
  column_of_.assign(system == nullptr ? 0 : system->column_count(), -1);
  for (size_t k = 0; list != nullptr && k < list->variables.size(); ++k)
    column_of_[list->variables[k]] = Index(k);
  zoom(0);
}

void BlockPicture::zoom(double factor) {
  factor == 0 ? look_at(0, 0, extent()) : zoom_at(factor, side() / 2, side() / 2);
}

void BlockPicture::focus_on(const BlockRun& run) {
  const double span = std::max(24.0, 1.3 * run.equation_count);
  const double margin = (span - run.equation_count) / 2;
  look_at(run.first_variable - margin, run.first_equation - margin, span);
}

void BlockPicture::zoom_at(double factor, double x, double y) {
  const double span = std::min(std::max(span_ / factor, 8.0), extent());
  look_at(left_ + (span_ - span) * x / side(), top_ + (span_ - span) * y / side(), span);
}

void BlockPicture::look_at(double left, double top, double span) {
  span_ = std::min(span, extent());
  left_ = std::clamp(left, 0.0, extent() - span_);
  top_ = std::clamp(top, 0.0, extent() - span_);
  queue_draw();
}

void BlockPicture::draw(Cairo::Context& cairo) {
  cairo.rectangle(0, 0, side(), side());
  set_ink(cairo, *this, 0.05);
  cairo.fill_preserve();
  cairo.clip();
  if (list_ == nullptr) return;
  draw_blocks(cairo, side() / span_);
  draw_entries(cairo, side() / span_);
}

// Kind by kind, so that a failure is on top; of the blocks within one pixel, one is enough.
void BlockPicture::draw_blocks(Cairo::Context& cairo, double scale) const {
  for (const BlockKind& kind : block_kinds) {
    const double least = &kind == &block_kinds.back() ? 7 : 3;
    double drawn_to = -infinity;
    for (const BlockRun& run : list_->blocks) {
      const double y = (run.first_equation - top_) * scale;
      const double size = run.equation_count * scale;
      if (&kind_of(run) != &kind || y + size < std::max(0.0, drawn_to + 1) || y > side()) continue;
      drawn_to = y + size;
      const double grown = std::max(least - size, 0.0);
      // Far beyond the edges, cairo's fixed-point coordinates would overflow.
      const auto clamped = [&](double place) { return std::clamp(place, -10.0, side() + 10); };
      const double x = (run.first_variable - left_) * scale;
      const double left = clamped(x - grown / 2);
      const double top = clamped(y - grown / 2);
      cairo.rectangle(left, top, clamped(x + size + grown / 2) - left,
                      clamped(y + size + grown / 2) - top);
    }
    set_colour(cairo, kind.colour, 0.3);  // So that the entries show.
    cairo.fill_preserve();
    set_colour(cairo, kind.colour);
    cairo.stroke();
  }
}

// Into a mask, which costs the same however many entries share a pixel.
void BlockPicture::draw_entries(Cairo::Context& cairo, double scale) {
  const int pixels = static_cast<int>(side());
  const auto mask = Cairo::ImageSurface::create(Cairo::Surface::Format::A8, pixels, pixels);
  unsigned char* data = mask->get_data();
  const int stride = mask->get_stride();
  const int dot = std::max(1, static_cast<int>(0.5 * scale));
  const auto last = std::min(list_->equations.size(), size_t(top_ + span_) + 1);
  for (auto row = size_t(top_); row < last; ++row) {
    const int y = static_cast<int>((double(row) + 0.5 - top_) * scale) - dot / 2;
    for (const Index variable : system_->variables_of(list_->equations[row])) {
      if (column_of_[variable] < 0) continue;
      const int x = static_cast<int>((column_of_[variable] + 0.5 - left_) * scale) - dot / 2;
      for (int i = std::max(y, 0); i < std::min(y + dot, pixels); ++i) {
        for (int j = std::max(x, 0); j < std::min(x + dot, pixels); ++j) data[i * stride + j] = 255;
      }
    }
  }
  mask->mark_dirty();
  set_ink(cairo, *this, 0.75);
  cairo.mask(mask, 0, 0);
}

}  // namespace qrcuda::gui
