#pragma once

#include "gui/widgets/block_picture.hpp"
#include "gui/widgets/table.hpp"

namespace qrcuda::gui {

// The block structure, and where the last solve's time went.
class BlocksPage : public Gtk::Box {
 public:
  explicit BlocksPage(Document& document);

 private:
  void add_columns();
  void update();
  const BlockRun& block(int number) const { return shown_->block_list.blocks[number]; }

  Document& document_;
  std::shared_ptr<const Report> shown_;  // The last solve's, or else the analysis.
  BlockPicture picture_;
  Table table_{"blocks"};
  Gtk::Label& summary_ = make_paragraph();
};

}  // namespace qrcuda::gui
