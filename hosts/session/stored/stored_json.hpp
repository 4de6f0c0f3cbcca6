#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

namespace qrcuda {

// Reads a JSON object that has this "format", and a "version" from 1 to `newest`, however an editor
// has saved it. Throws InputError.
nlohmann::json parse_stored_json(const std::filesystem::path& file, std::string_view bytes,
                                 const std::string& format, int newest);

}  // namespace qrcuda
