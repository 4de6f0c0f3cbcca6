#pragma once

#include <filesystem>

#include "support/file.hpp"
#include "support/function_ref.hpp"
#include "sweep/cases.hpp"
#include "sweep/results.hpp"

namespace qrcuda::sweep {

// Digests of what a sweep's results depend on.
struct Identity {
  // `steps` are the texts that made the model what it is, such as its name, steps and assignments.
  Identity(const Model& model, std::span<const std::string> steps, const Cases& cases,
           const Columns& columns);

  std::string model_digest, cases_digest;
};

// A sweep's CSV file, which grows by whole chunks. FILE.sweep beside it says whose it is, so that
// it can be completed later. Throws InputError.
class OutputFile : public Sink {
 public:
  // To resume, it shows `found` each row that the file has already, and drops an unfinished one.
  OutputFile(std::filesystem::path path, const Identity& identity, const Columns& columns,
             bool resumes, FunctionRef<void(const Row&)> found);

  void add(const Row& row) override { waiting_ += csv_row(row); }
  void flush() override;

 private:
  void lock();
  void check_owner(const Identity& identity) const;
  size_t read_rows(const Columns& columns, FunctionRef<void(const Row&)> found) const;

  std::filesystem::path path_, record_;
  File file_;
  size_t size_ = 0;
  std::string waiting_;
};

}  // namespace qrcuda::sweep
