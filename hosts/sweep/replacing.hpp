#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "core/support/file.hpp"
#include "core/support/function_ref.hpp"

// What new results may do to a file that is in their way. These functions throw InputError.
namespace qrcuda::sweep {

using Say = FunctionRef<void(const std::string&)>;

void refuse_to_replace_case(const std::filesystem::path& path);

// Whether it holds anything but the JSON report of a failure.
bool has_results(const std::filesystem::path& path);

// FILE.sweep says whose a sweep's CSV file is. It is read as null if it is damaged.
std::filesystem::path record_of(const std::filesystem::path& path);
nlohmann::ordered_json read_record(const std::filesystem::path& path);

// Opens a CSV file for appending, unless a sweep is writing it.
File open_locked(const std::filesystem::path& path);

// Gives a file and its record a second name, such as NAME.`word`.csv, and returns that.
std::filesystem::path keep_copy(const std::filesystem::path& path, std::string_view word);
// Does so if it is, or may be, an unfinished sweep. `scenarios` stands in for the record's count.
bool keep_unfinished(const std::filesystem::path& path, Say say, std::int64_t scenarios = 0);
// Does so for results that worse ones are about to replace.
void keep_previous(const std::filesystem::path& path, Say say);
std::string note_of_previous(const std::filesystem::path& copy);

// Writes a whole file, but loses neither a case nor an unfinished sweep.
void write_results(const std::filesystem::path& path, std::string_view content, Say say);

}  // namespace qrcuda::sweep
