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

std::optional<Status> status_named(std::string_view name) {
  for (int number = 0; number < int(Status::Interrupted); ++number) {
    if (name_of(Status(number)) == name) return Status(number);
  }
  return std::nullopt;
}

}  // namespace

// From the texts, and not from the system made of them, which a later version may make otherwise.
Identity::Identity(const Model& model, std::span<const std::string> steps, const Cases& cases,
                   const Columns& columns)
    : cases_digest(digest(csv_header(columns) + cases.identity())) {
  for (const fs::path& file : model.files()) model_digest += digest(read_file(file));
  for (const std::string& text : steps) model_digest += digest(text);
  model_digest = digest(model_digest);
}

OutputFile::OutputFile(fs::path path, const Identity& identity, const Columns& columns,
                       bool resumes, FunctionRef<void(const Row&)> found)
    : path_(std::move(path)), record_(path_.string() + ".sweep") {
  if (fs::is_regular_file(path_)) lock();
  if (resumes && fs::exists(path_)) {
    check_owner(identity);
    size_ = read_rows(columns, found);
  } else {
    // In this order, no kill leaves the new record beside old rows.
    const std::string header = csv_header(columns);
    write_file(path_, header);
    size_ = header.size();
    const Json record{{"format", "qrcuda sweep"},
                      {"version", record_version},
                      {"model", identity.model_digest},
                      {"cases", identity.cases_digest}};
    write_file(record_, record.dump(2) + '\n');
  }
  lock();
  if (fs::is_regular_file(path_)) fs::resize_file(path_, size_);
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
    fs::resize_file(path_, size_, no_matter);
    fail_to("write", path_, code);
  }
  size_ += waiting_.size();
  waiting_.clear();
}

void OutputFile::check_owner(const Identity& identity) const {
  const auto refuse = [&](std::string_view reason) {
    throw InputError({path_.string()}, fmt::format("cannot resume, as {}", reason));
  };
  if (!fs::exists(record_)) refuse(fmt::format("{} is missing", record_.filename().string()));
  Json record = Json::parse(read_file(record_), nullptr, false);
  if (!record.is_object() || record["format"] != "qrcuda sweep")
    refuse("its .sweep file is damaged");
  if (record["version"] != record_version) refuse("a later version of qrcuda wrote it");
  if (record["model"] != identity.model_digest)
    refuse("it is of another model, or of other steps or assignments");
  if (record["cases"] != identity.cases_digest) refuse("it has other cases or columns");
}

// Returns the length of the whole lines.
size_t OutputFile::read_rows(const Columns& columns, FunctionRef<void(const Row&)> found) const {
  std::ifstream file(path_, std::ios::binary);
  const std::string header = csv_header(columns);
  std::string line(header.size(), '\0');
  file.read(line.data(), std::ssize(line));
  int number = 1;
  const auto refuse = [&] {
    throw InputError({path_.string(), number},
                     "cannot resume, as this line is not as the sweep wrote it");
  };
  if (line != header) refuse();
  size_t size = header.size();
  const size_t inputs = columns.inputs.size();
  std::vector<double> numbers(inputs + 1 + columns.result_names().size());
  for (++number; std::getline(file, line) && !file.eof(); ++number, size += line.size() + 1) {
    const std::vector<std::string_view> cells = split(line, ',');
    const std::optional<Status> status =
        cells.size() == numbers.size() ? status_named(cells[inputs]) : std::nullopt;
    if (!status) refuse();
    for (size_t k = 0; k < cells.size(); ++k)
      numbers[k] = parse_number(cells[k]).value_or(not_a_number);
    found({std::span(numbers).first(inputs), *status, std::span(numbers).subspan(inputs + 1)});
  }
  return size;
}

}  // namespace qrcuda::sweep
