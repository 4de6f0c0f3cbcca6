#pragma once

#include <filesystem>

#include "hosts/sweep/inputs/cases.hpp"
#include "hosts/sweep/replacing.hpp"
#include "hosts/sweep/sink.hpp"
#include "plugin/host/solver.hpp"

namespace qrcuda::sweep {

inline constexpr int record_version = 2;

// Digests of what a sweep's results depend on. `steps` are the texts that made the model what it
// is, such as its name, steps and assignments.
std::string digest_of_model(const Model& model, std::span<const std::string> steps);
std::string digest_of_cases(const Cases& cases, const Columns& columns,
                            int version = record_version);

// How a sweep's rows were found.
struct Method {
  std::string solver;
  plugin::Settings settings;
  bool is_chained = false;
};

// A sweep's CSV file, which grows by whole rows. FILE.sweep beside it says whose it is, so that
// it can be completed later. Throws InputError.
class OutputFile : public Sink {
 public:
  // The cases must outlive it. One of the next two calls comes first.
  OutputFile(std::filesystem::path path, std::string model_digest, const Cases& cases,
             Columns columns, const Method& method);

  // An unfinished sweep that is in the way is moved aside, and `say` is told. Any other file stays
  // until the first row, and then under another name until finish().
  void begin(Say say);
  // Shows `found` each row that the file has already, and drops an unfinished one.
  void resume(FunctionRef<void(const Row&)> found, Say say);

  void add(const Row& row) override { append_csv_row(columns_, row, waiting_); }
  void flush() override;
  void finish(const Summary& summary, Say say);

 private:
  bool has_these_cases(nlohmann::ordered_json record) const;
  void lock();
  void start_file();
  void check_options(Say say) const;
  bool has_sound_results(std::span<const std::string_view> cells, Status status) const;
  void check_owner(Say say);
  void check_rule(std::int64_t rows, Say say) const;
  size_t read_rows(FunctionRef<void(const Row&)> found) const;

  std::filesystem::path path_, record_;
  std::filesystem::path previous_;  // The copy of the file that this one has replaced.
  std::string model_digest_;
  std::string rule_;  // By which roots are chosen.
  std::string options_;
  const Cases& cases_;
  Columns columns_;
  File file_;
  size_t size_ = 0;  // 0 until the file is this sweep's.
  std::string waiting_;
};

}  // namespace qrcuda::sweep
