#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "core/support/error.hpp"

namespace qrcuda::gui {

bool is_ascend_file(const std::filesystem::path& file);

// The text of a file that is compiled in, by the name that messages give it; else empty.
std::string_view built_in_text(const std::filesystem::path& file);

// Where a message says "file:line:column" of a file of an ASCEND model, or of its data.
struct CitedPlace {
  size_t start, end;  // In the message.
  SourcePosition position;
};

// A diagnosis cites files without their folders, so those are looked up among the model's `files`.
std::vector<CitedPlace> places_in(const std::string& message,
                                  std::span<const std::filesystem::path> files);

}  // namespace qrcuda::gui
