#pragma once

#include <optional>
#include <string_view>

namespace qrcuda::ascend {

// The text of a file of models/library, which is compiled in.
std::optional<std::string_view> builtin_file(std::string_view name);

}  // namespace qrcuda::ascend
