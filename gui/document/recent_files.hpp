#pragma once

#include "gui/document/document.hpp"

namespace qrcuda::gui {

// The models and cases that were last opened or saved, as the desktop remembers them.
class RecentFiles {
 public:
  static constexpr size_t most = 10;

  explicit RecentFiles(Document& document);

  // The latest first.
  const std::vector<std::filesystem::path>& files() const { return files_; }

  sigc::signal<void()> changed;

 private:
  void remember(const std::filesystem::path& file);
  void read();

  std::vector<std::filesystem::path> files_;
};

}  // namespace qrcuda::gui
