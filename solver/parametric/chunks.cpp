#include "solver/parametric/chunks.hpp"

#include <algorithm>
#include <numeric>

#include "solver/parametric/flocks.hpp"

namespace qrcuda::parametric {
namespace {

// Some rows of a chunk, side by side in arrays of their own.
class Selection {
 public:
  Selection(const Scenarios& all, std::span<const int> rows)
      : all_(all),
        rows_(rows),
        statuses_(rows.size(), Status::Interrupted),
        outputs_(rows.size() * all.part(0, 1).outputs.size()),
        sensitivities_(rows.size() * all.part(0, 1).sensitivities.size()),
        routes_(rows.size()) {
    for (const int row : rows)
      std::ranges::copy(all.part(row, 1).inputs, std::back_inserter(inputs_));
  }

  Scenarios scenarios() { return {inputs_, statuses_, outputs_, sensitivities_, routes_}; }

  void put_back() {
    for (size_t k = 0; k < rows_.size(); ++k) {
      const Scenarios from = scenarios().part(k, 1), to = all_.part(rows_[k], 1);
      to.statuses[0] = from.statuses[0];
      to.routes[0] = from.routes[0];
      std::ranges::copy(from.outputs, to.outputs.begin());
      std::ranges::copy(from.sensitivities, to.sensitivities.begin());
    }
  }

 private:
  const Scenarios& all_;
  std::span<const int> rows_;
  std::vector<Status> statuses_;
  std::vector<double> inputs_, outputs_, sensitivities_;
  std::vector<Route> routes_;
};

}  // namespace

Chunks::Chunks(const Study& study, Steps& steps, std::shared_ptr<Anchor> base)
    : paths(study, steps, std::move(base)),
      study_(study),
      batch_(study.downstream.batch),
      steps_(steps) {}

// A corner's tangents cost about what a row does for every input.
bool Chunks::repays_cells(size_t rows) const {
  return batch_.input_count <= few_inputs || rows >= size_t(batch_.input_count);
}

// Along the lines of a grid, cells predict far better.
bool Chunks::may_set_out_from_base(const Scenarios& scenarios) const {
  constexpr int least_in_grid = 256;
  if (!steps_.has_tiles() || paths.base().route.is_trivial || batch_.input_count == 1) return false;
  if (scenarios.count() < least_in_grid || !repays_cells(scenarios.count())) return true;
  const std::span<const double> first = scenarios.part(0, 1).inputs;
  return std::inner_product(first.begin(), first.end(), first.end(), 0, std::plus<>(),
                            std::not_equal_to<>()) > 1;
}

AnchorPointer Chunks::solve(const Scenarios& scenarios) {
  std::vector<int> rows(scenarios.count());
  std::iota(rows.begin(), rows.end(), 0);
  last_ = nullptr;
  if (atlases_.empty() && may_set_out_from_base(scenarios))
    rows = solve_from_base(steps_, paths.base(), rows, scenarios);
  if (rows.empty() || study_.should_stop()) return nullptr;
  repays_cells(rows.size()) ? solve_in_cells(std::move(rows), scenarios) : walk(rows, scenarios);
  return last_;
}

void Chunks::walk(std::span<const int> rows, const Scenarios& scenarios) {
  std::vector<Journey> journeys;
  for (const int row : rows) journeys.push_back({row});
  paths.solve(journeys, scenarios, Anchors::None);
}

// Regions hold only for as long as no path has changed its branch. Once one has, the other rows are
// solved again, by cells that can keep clear of the other sheets.
void Chunks::solve_in_cells(std::vector<int> rows, const Scenarios& scenarios) {
  constexpr size_t most_atlases = 8;
  const std::vector<int> all = rows;
  std::vector<int> sample;
  std::erase_if(atlases_, [&](Atlas& atlas) { return look_up(atlas, rows, scenarios) == 0; });
  bool has_gained = true;
  while (!rows.empty() && !paths.has_changed_branch() && !study_.should_stop()) {
    if (!std::ranges::is_sorted(rows)) std::ranges::sort(rows);
    sample = has_gained ? take_sample(rows, scenarios) : std::exchange(rows, {});
    Atlas atlas(survey(sample, scenarios));
    has_gained = look_up(atlas, rows, scenarios) > rows.size() / 4;
    if (!atlas.is_empty() && atlases_.size() < most_atlases) atlases_.push_back(std::move(atlas));
  }
  if (!paths.has_changed_branch()) return;
  forget_regions();
  rows.clear();
  std::ranges::set_difference(all, sample, std::back_inserter(rows));
  survey(rows, scenarios);
}

// Leaves the rows that it has not solved, and returns how many it has.
size_t Chunks::look_up(Atlas& atlas, std::vector<int>& rows, const Scenarios& scenarios) {
  const size_t before = rows.size();
  const std::vector<Straggler> stragglers = solve_flocks(
      study_, steps_, atlas.sort(rows, scenarios.inputs, study_.request.options.thread_count()),
      scenarios);
  for (const Straggler straggler : stragglers) rows.push_back(straggler.row);
  return before - rows.size();
}

// Moves some rows to the result: as many as cells may be made of for a small part of what solving
// all takes, and among them the outermost in each input.
std::vector<int> Chunks::take_sample(std::vector<int>& rows, const Scenarios& scenarios) const {
  constexpr size_t least_sample = 1024, entries_for_cells = 2000;
  const size_t width = batch_.input_count;
  const size_t wanted = std::max(least_sample * (width / few_inputs + 1),
                                 rows.size() * batch_.entry_count() / entries_for_cells);
  const size_t stride = rows.size() / wanted;
  if (stride < 2) return std::exchange(rows, {});
  Flags is_taken(scenarios.count(), 0);
  // Not at even steps, which might all fall on one line of a grid.
  for (size_t k = 0; k + stride <= rows.size(); k += stride)
    is_taken[rows[k + size_t((std::fabs(random_factor(int(k))) - 0.5) * 2 * double(stride))]] = 1;
  for (size_t input = 0; input < width; ++input) {
    const auto [lowest, highest] = std::ranges::minmax(
        rows, {}, [&](int row) { return scenarios.inputs[row * width + input]; });
    is_taken[lowest] = is_taken[highest] = 1;
  }
  std::vector<int> sample;
  std::ranges::copy_if(rows, std::back_inserter(sample),
                       [&](int row) { return is_taken[row] != 0; });
  std::erase_if(rows, [&](int row) { return is_taken[row] != 0; });
  return sample;
}

std::vector<Region> Chunks::survey(std::span<const int> rows, const Scenarios& scenarios) {
  if (rows.empty() || study_.should_stop()) return {};
  Selection selection(scenarios, rows);
  Survey found = solve_in_rounds(study_, steps_, paths, selection.scenarios());
  selection.put_back();
  if (found.last) last_ = std::move(found.last);
  return std::move(found.regions);
}

}  // namespace qrcuda::parametric
