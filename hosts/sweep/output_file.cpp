#include "hosts/sweep/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "core/support/digest.hpp"
#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace qrcuda::sweep {
namespace fs = std::filesystem;
namespace {

using Json = nlohmann::ordered_json;

// In a fixed order and spelling, and without those that only say where the work is done.
std::string options_of(const Method& method) {
  std::map<std::string, std::string> options;
  for (const auto& [key, value] : method.settings) {
    const std::optional<double> number = parse_number(value);
    if (key != "threads" && key != "backend" && !key.starts_with("gpu_"))
      options[key] = number ? fmt::format("{}", *number) : value;
  }
  std::string text = method.solver;
  for (const auto& [key, value] : options) text += fmt::format(" {}={}", key, value);
  return text;
}

}  // namespace

// From the texts, and not from the system made of them, which a later version may make otherwise.
std::string digest_of_model(const Model& model, std::span<const std::string> steps) {
  std::string all;
  for (const fs::path& file : model.files()) all += digest(read_file(file));
  for (const std::string& text : steps) all += digest(text);
  return digest(all);
}

// Version 1 spelt a table's numbers out, which takes longer than solving its rows.
std::string digest_of_cases(const Cases& cases, const Columns& columns, int version) {
  return digest(csv_header(columns) + cases.identity(version == 1) +
                (columns.labels.empty() ? "" : cases.identity_of_labels()));
}

OutputFile::OutputFile(fs::path path, std::string model_digest, const Cases& cases, Columns columns,
                       const Method& method)
    : path_(std::move(path)),
      record_(record_of(path_)),
      model_digest_(std::move(model_digest)),
      rule_(method.is_chained ? "path from the row before" : "path from the base case"),
      options_(options_of(method)),
      cases_(cases),
      columns_(std::move(columns)) {
  if (fs::is_regular_file(path_)) lock();
}

bool OutputFile::has_these_cases(Json record) const {
  return record["cases"] ==
         digest_of_cases(cases_, columns_, record["version"] == 1 ? 1 : record_version);
}

void OutputFile::begin(Say say) {
  // The first release did not record the count.
  const bool is_same = fs::is_regular_file(record_) && has_these_cases(read_record(path_));
  if (keep_unfinished(path_, say, is_same ? cases_.count() : 0) || !has_results(path_))
    start_file();
}

void OutputFile::finish(const Summary& summary, Say say) {
  if (size_ == 0) say(path_.string() + " was not written, and is still of an earlier run.");
  if (previous_.empty()) return;
  if (!summary.is_worth_keeping()) return say(note_of_previous(previous_));
  fs::remove(previous_);
  fs::remove(record_of(previous_));
}

void OutputFile::start_file() {
  // In this order, no kill leaves the new record beside old rows.
  const std::string header = csv_header(columns_);
  write_file(path_, header);
  size_ = header.size();
  const Json record{{"format", "qrcuda sweep"},    {"version", record_version},
                    {"model", model_digest_},      {"cases", digest_of_cases(cases_, columns_)},
                    {"scenarios", cases_.count()}, {"rule", rule_},
                    {"options", options_}};
  write_file(record_, record.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  lock();
}

void OutputFile::resume(FunctionRef<void(const Row&)> found, Say say) {
  if (!fs::exists(path_)) return begin(say);
  check_owner(say);
  check_options(say);
  std::int64_t rows = 0;
  size_ = read_rows([&](const Row& row) {
    ++rows;
    found(row);
  });
  lock();
  check_rule(rows, say);
  if (fs::is_regular_file(path_)) fs::resize_file(path_, size_);
}

void OutputFile::lock() {
  file_.reset();
  file_ = open_locked(path_);
}

void OutputFile::flush() {
  if (size_ == 0 && !waiting_.empty()) {
    previous_ = keep_copy(path_, "previous");
    start_file();
  }
  for (std::string_view rest = waiting_; !rest.empty();) {
    const ssize_t written = write(fileno(file_.get()), rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(written);
      continue;
    }
    const int code = errno;
    std::error_code no_matter;  // Resuming drops half a row too.
    const std::string_view whole(waiting_.data(), waiting_.size() - rest.size());
    fs::resize_file(path_, size_ + (whole.rfind('\n') + 1), no_matter);
    fail_to("write", path_, code);
  }
  size_ += waiting_.size();
  waiting_.clear();
}

void OutputFile::check_owner(Say say) {
  const auto refuse = [&](std::string_view reason) {
    throw InputError({path_.string()}, fmt::format("cannot resume, as {}", reason));
  };
  if (!fs::exists(record_)) refuse(fmt::format("{} is missing", record_.filename().string()));
  Json record = read_record(path_);
  if (record.is_null()) refuse("its .sweep file is damaged");
  if (record["version"] != 1 && record["version"] != record_version)
    refuse("a later version of qrcuda wrote it");
  if (record["model"] != model_digest_)
    refuse("it is of another model, or of other steps or assignments");
  const auto fits = [&] { return has_these_cases(record); };
  if (fits()) return;
  // The first release let names clash, and left the labels out.
  columns_.has_distinct_names = false;
  if (fits()) return say(path_.string() + " has two columns of one name, and is completed so.");
  columns_.labels.clear();
  if (!fits()) refuse("it has other cases, columns or units");
  say(fmt::format("{} was begun without the labels, and is completed so.", path_.string()));
}

void OutputFile::check_options(Say say) const {
  const Json recorded = read_record(path_)["options"];
  if (!recorded.is_string()) {
    say(fmt::format("{} does not say which solver options its rows had.", record_.string()));
  } else if (recorded != options_) {
    throw InputError({path_.string()},
                     fmt::format("cannot resume, as it has another solver or other options: it was "
                                 "begun with {:?}, and this is {:?}",
                                 recorded.get<std::string>(), options_));
  }
}

// A solution has all its outputs, though it may lack slopes and folds.
bool OutputFile::has_sound_results(std::span<const std::string_view> cells, Status status) const {
  const bool is_solved = status == Status::Converged;
  for (size_t k = 0; k < cells.size(); ++k) {
    const bool is_sound = cells[k].empty()
                              ? !is_solved || k >= columns_.outputs.size()
                              : std::isfinite(parse_number(cells[k]).value_or(not_a_number));
    if (!is_sound) return false;
  }
  return true;
}

// The first release had no rule to record.
void OutputFile::check_rule(std::int64_t rows, Say say) const {
  Json record = read_record(path_);
  if (record["rule"] != rule_) {
    record.update({{"rule", rule_}, {"rows_by_another_rule", rows}});
    write_file(record_, record.dump(2) + '\n');
  }
  const Json earlier = record["rows_by_another_rule"];
  if (!earlier.is_number_integer() || earlier <= 0) return;
  say(
      fmt::format("The first {} of {} had their roots chosen by another rule, and not by the {}. "
                  "Where the model has several roots, they may be on another branch.",
                  counted(earlier.get<std::int64_t>(), "row"), path_.string(), rule_));
}

// Returns the length of the whole lines.
size_t OutputFile::read_rows(FunctionRef<void(const Row&)> found) const {
  std::ifstream file(path_, std::ios::binary);
  const std::string header = csv_header(columns_);
  std::string line(header.size(), '\0');
  file.read(line.data(), std::ssize(line));
  std::int64_t scenario = -1;
  const auto refuse = [&](std::string_view fault) {
    throw InputError(
        {path_.string(), static_cast<int>(scenario + 2)},
        fmt::format(
            "cannot resume, as this line is not {}{}", fault,
            scenario < 0 ? "" : "; delete the lines from here on to have them solved again"));
  };
  if (line != header) refuse("as the sweep wrote it");
  size_t size = header.size();
  const size_t width = columns_.inputs.size(), numbers = columns_.units.size();
  std::vector<double> inputs(width), results(numbers - width);
  for (++scenario; std::getline(file, line) && !file.eof(); ++scenario, size += line.size() + 1) {
    const std::vector<std::string_view> cells = split(line, ',');
    const size_t own = numbers + (columns_.has_folds ? 2 : 1);
    const bool is_whole = columns_.labels.empty() ? cells.size() == own
                                                  : cells.size() >= own + columns_.labels.size();
    const std::optional<Status> status = is_whole ? status_named(cells[width]) : std::nullopt;
    if (!status || line.find('\0') != std::string::npos ||
        !has_sound_results(std::span(cells).subspan(width + 1, own - width - 1), *status))
      refuse("as the sweep wrote it");
    if (scenario < cases_.count()) cases_.fill(scenario, inputs);
    for (size_t k = 0; k < width; ++k) {
      if (scenario == cases_.count() ||
          parse_number(cells[k]) != columns_.units[k].from_si(inputs[k]))
        refuse("the scenario that belongs here");
    }
    for (size_t k = width; k < numbers; ++k) {
      results[k - width] =
          columns_.units[k].to_si(parse_number(cells[k + 1]).value_or(not_a_number));
    }
    found({inputs, *status, results, cases_.labels_of(scenario)});
  }
  return size;
}

}  // namespace qrcuda::sweep
