#pragma once

#include "hosts/session/stored/saved_case.hpp"

// The format "qrcuda case", which docs/cases.md describes. These functions throw InputError.
namespace qrcuda {

// By its extension.
bool is_case_file(const std::filesystem::path& file);

SavedCase read_case(const std::filesystem::path& file);
SavedCase parse_case(const std::filesystem::path& file, std::string_view bytes);
// Which must exist.
std::filesystem::path model_file_of(const SavedCase& saved, const std::filesystem::path& case_file);
void write_case(const std::filesystem::path& file, const SavedCase& saved);

}  // namespace qrcuda
