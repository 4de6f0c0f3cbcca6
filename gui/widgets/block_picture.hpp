#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/widgets.hpp"

namespace qrcuda::gui {

// What a block's colour stands for.
struct BlockKind {
  const char* words;
  unsigned colour;
};

inline constexpr std::array<BlockKind, 5> block_kinds{{{"not solved yet", 0x9a9996},
                                                       {"single, on CPU", 0xc061cb},
                                                       {"on CPU", 0x3584e4},
                                                       {"on GPU", 0x2ec27e},
                                                       {"failed", 0xe01b24}}};

const BlockKind& kind_of(const BlockRun& run);

// The Jacobian's pattern in the order of solving. The wheel zooms, and dragging pans.
class BlockPicture : public Gtk::DrawingArea {
 public:
  BlockPicture();

  // Both must outlive their showing; null for none.
  void show_blocks(const System* system, const BlockList* list);
  // About the middle; 0 shows everything.
  void zoom(double factor);
  void focus_on(const BlockRun& run);

 private:
  double side() const { return std::max(1, std::min(get_width(), get_height())); }
  double extent() const {
    return list_ == nullptr ? 1 : std::max<double>(1, double(list_->equations.size()));
  }
  void zoom_at(double factor, double x, double y);
  void look_at(double left, double top, double span);
  void draw(Cairo::Context& cairo);
  void draw_blocks(Cairo::Context& cairo, double scale) const;
  void draw_entries(Cairo::Context& cairo, double scale);

  const System* system_ = nullptr;
  const BlockList* list_ = nullptr;
  std::vector<Index> column_of_;  // By variable; -1 for one that is known.
  // What is in sight, in rows and columns.
  double left_ = 0, top_ = 0, span_ = 1;
  double pointer_x_ = 0, pointer_y_ = 0, drag_left_ = 0, drag_top_ = 0;
};

}  // namespace qrcuda::gui
