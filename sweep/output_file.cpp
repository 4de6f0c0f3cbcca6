#include "sweep/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "support/digest.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace qrcuda::sweep {
namespace fs = std::filesystem;
namespace {

using Json = nlohmann::ordered_json;

constexpr int record_version = 1;

// Empty if it is damaged.
Json read_record(const fs::path& path) {
  Json record = Json::parse(read_file(path), nullptr, false);
  return record.is_object() && record["format"] == "qrcuda sweep" ? record : Json();
}

std::int64_t count_rows(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return std::count(std::istreambuf_iterator<char>(file), {}, '\n') - 1;
}

fs::path free_backup_name(const fs::path& path) {
  for (int number = 1;; ++number) {
    fs::path name = path;
    name.replace_extension(number == 1 ? ".partial.csv" : fmt::format(".partial{}.csv", number));
    if (!fs::exists(name)) return name;
  }
}

}  // namespace

// From the texts, and not from the system made of them, which a later version may make otherwise.
std::string digest_of_model(const Model& model, std::span<const std::string> steps) {
  std::string all;
  for (const fs::path& file : model.files()) all += digest(read_file(file));
  for (const std::string& text : steps) all += digest(text);
  return digest(all);
}

std::string digest_of_cases(const Cases& cases, const Columns& columns) {
  return digest(csv_header(columns) + cases.identity() +
                (columns.labels.empty() ? "" : cases.identity_of_labels()));
}

OutputFile::OutputFile(fs::path path, std::string model_digest, const Cases& cases, Columns columns,
                       bool is_chained)
    : path_(std::move(path)),
      record_(path_.string() + ".sweep"),
      model_digest_(std::move(model_digest)),
      rule_(is_chained ? "path from the row before" : "path from the base case"),
      cases_(cases),
      columns_(std::move(columns)) {
  if (fs::is_regular_file(path_)) lock();
}

void OutputFile::begin(Say say) {
  keep_unfinished(say);
  // In this order, no kill leaves the new record beside old rows.
  const std::string header = csv_header(columns_);
  write_file(path_, header);
  size_ = header.size();
  const Json record{{"format", "qrcuda sweep"},    {"version", record_version},
                    {"model", model_digest_},      {"cases", digest_of_cases(cases_, columns_)},
                    {"scenarios", cases_.count()}, {"rule", rule_}};
  write_file(record_, record.dump(2) + '\n');
  lock();
}

void OutputFile::resume(FunctionRef<void(const Row&)> found, Say say) {
  if (!fs::exists(path_)) return begin(say);
  check_owner(say);
  std::int64_t rows = 0;
  size_ = read_rows([&](const Row& row) {
    ++rows;
    found(row);
  });
  lock();
  check_rule(rows, say);
  if (fs::is_regular_file(path_)) fs::resize_file(path_, size_);
}

void OutputFile::keep_unfinished(Say say) const {
  if (!fs::is_regular_file(path_) || !fs::is_regular_file(record_)) return;
  Json record = read_record(record_);
  const std::int64_t rows = record.is_null() ? 0 : count_rows(path_);
  // The first release did not record the count.
  if (record["cases"] == digest_of_cases(cases_, columns_)) record["scenarios"] = cases_.count();
  const bool is_counted = record["scenarios"].is_number();
  if (rows <= 0 || (is_counted && record["scenarios"] <= rows)) return;
  const fs::path backup = free_backup_name(path_);
  say(fmt::format("{} has {} of a sweep that {}. It is kept as {}, which --resume can complete.",
                  path_.string(), counted(rows, "row"),
                  is_counted ? "is unfinished" : "may be unfinished", backup.string()));
  fs::copy_file(record_, backup.string() + ".sweep", fs::copy_options::overwrite_existing);
  fs::rename(path_, backup);
}

void OutputFile::lock() {
  file_.reset();
  file_.reset(std::fopen(path_.c_str(), "ae"));
  if (!file_) fail_to("write", path_, errno);
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError({path_.string()}, "another sweep is writing it");
  }
}

void OutputFile::flush() {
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
  Json record = read_record(record_);
  if (record.is_null()) refuse("its .sweep file is damaged");
  if (record["version"] != record_version) refuse("a later version of qrcuda wrote it");
  if (record["model"] != model_digest_)
    refuse("it is of another model, or of other steps or assignments");
  if (record["cases"] == digest_of_cases(cases_, columns_)) return;
  columns_.labels.clear();  // The first release left them out.
  if (record["cases"] != digest_of_cases(cases_, columns_))
    refuse("it has other cases, columns or units");
  say(fmt::format("{} was begun without the labels, and is completed so.", path_.string()));
}

// The first release had no rule to record.
void OutputFile::check_rule(std::int64_t rows, Say say) const {
  Json record = read_record(record_);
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
    throw InputError({path_.string(), static_cast<int>(scenario + 2)},
                     fmt::format("cannot resume, as this line is not {}", fault));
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
    if (!status) refuse("as the sweep wrote it");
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
