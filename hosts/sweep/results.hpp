#pragma once

#include <nlohmann/json_fwd.hpp>

#include "hosts/session/model.hpp"

namespace qrcuda::sweep {

struct Columns {
  std::vector<NamedValue> inputs, outputs;
  bool has_sensitivities = false;
  std::vector<std::string> labels;
  // Those that files have, for each input and then each result.
  std::vector<Unit> units;
  bool has_folds = false;  // After the results.
  // Whether a variable or label is marked as such where its name is that of another column.
  bool has_distinct_names = true;

  // The outputs, and then each one's derivative for each input.
  std::vector<std::string> result_names() const;
  // Sets `units` to those that the model shows, or to bare SI.
  void choose_units(bool are_the_models);
};

// One scenario, in SI base units. Without a solution, its results are NaN.
struct Row {
  std::span<const double> inputs;
  Status status;
  std::span<const double> results;
  std::span<const std::string> labels;
  Route route;
};

struct Summary {
  std::int64_t scenarios = 0;
  std::int64_t resumed = 0;                  // Found in the output already.
  std::int64_t finished = 0, converged = 0;  // These include the resumed.
  std::int64_t solved_alone = 0;
  scenarios::Work work;
  int ranks = 1;
  bool is_on_gpu = false;
  double startup_seconds = 0, sweep_seconds = 0;
  std::vector<std::string> notes;

  // "converged", "partly_converged", "failed" or "interrupted".
  std::string_view status() const;
  // Whether its rows may take the place of earlier results.
  bool is_worth_keeping() const { return finished == scenarios && converged > 0; }
};

// Of those that a finished scenario may have.
std::optional<Status> status_named(std::string_view name);

// Each is a line.
std::string csv_header(const Columns& columns);
void append_csv_row(const Columns& columns, const Row& row, std::string& text);

// Together they are one JSON object, with any number of rows.
std::string json_opening(const Columns& columns);
void append_json_row(const Columns& columns, const Row& row, bool is_first, std::string& text);
nlohmann::ordered_json members_of(const Summary& summary);
std::string json_closing(const nlohmann::ordered_json& members);

}  // namespace qrcuda::sweep
