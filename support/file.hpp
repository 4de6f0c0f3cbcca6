#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace qrcuda {

// Throws InputError.
std::string read_file(const std::filesystem::path& path);

// Replaces the file whole or not at all, whoever else is reading or writing it. Throws InputError.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace qrcuda
