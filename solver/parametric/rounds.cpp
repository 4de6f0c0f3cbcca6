#include "solver/parametric/rounds.hpp"

#include <algorithm>

#include "solver/parametric/cells.hpp"
#include "solver/parametric/flocks.hpp"

namespace qrcuda::parametric {
namespace {

// A corner costs about three other rows, so a cell with no more than these is not worth halving.
constexpr size_t least_on_line = 24, least_in_cloud = 128;
// Halving a line improves its predictions 64-fold, so the halves need only their first correction.
// Where they have many rows, it pays to go on until shared factors need none.
constexpr double small_prediction_error = 16, least_prediction_error = 16e-6;

// What a cell's corners predict for the rows among them.
struct Guide {
  std::vector<AnchorPointer> anchors;
  std::vector<double> hermite;  // From the first anchor, if they are on a line.
};

class Rounds {
 public:
  Rounds(const Study& study, Steps& steps, OwnPaths& paths, const Scenarios& scenarios)
      : study_(study),
        batch_(study.downstream.batch),
        steps_(steps),
        paths_(paths),
        scenarios_(scenarios),
        cells_(scenarios.inputs, effects_at(paths.base(), batch_, study.box), least_on_line),
        anchors_(scenarios.count()),
        errors_(scenarios.count(), infinity),
        reaches_(scenarios.count(), 1),
        is_taken_(scenarios.count(), 0) {}

  bool has_taken_shortcuts() const { return has_taken_shortcuts_; }

  Survey run() {
    for (Cell& cell : cells_.first()) open_.push_back({std::move(cell)});
    while (!open_.empty() && !study_.should_stop()) {
      if (has_taken_shortcuts_ && paths_.has_changed_branch()) return {};
      solve_corners();
      for (Node& node : std::exchange(open_, {})) judge(std::move(node));
      solve_strays();
      if (open_.empty()) reopen_those_near_other_sheets();
    }
    std::vector<Region> regions = solve_guided_rows();
    solve_strays();
    for (const Cell& cell : pathless_) {
      for (const int row : cell.rows) {
        if (take(row) && !study_.should_stop()) paths_.search(scenarios_.part(row, 1));
      }
    }
    const auto last = std::find_if(anchors_.rbegin(), anchors_.rend(),
                                   [](const auto& own) { return own != nullptr; });
    if (paths_.has_changed_branch()) regions.clear();
    return {last == anchors_.rend() ? nullptr : *last, std::move(regions)};
  }

 private:
  struct Node {
    Cell cell;
    std::shared_ptr<const Guide> guide;  // The parent's, if that may be trusted.
    std::vector<AnchorPointer> hints;    // The parent's corners.
    bool expects_obstacle = false;
  };

  bool take(int row) { return std::exchange(is_taken_[row], 1) == 0; }

  const AnchorPointer& nearest(const std::vector<AnchorPointer>& anchors, int row) const {
    return *std::ranges::min_element(anchors, {}, [&](const AnchorPointer& anchor) {
      return cells_.distance(anchor->inputs(batch_), cells_.inputs_of(row));
    });
  }

  Step step_to(int row, const Guide& guide) const {
    const double* inputs = cells_.inputs_of(row).data();
    if (guide.hermite.empty()) return {nearest(guide.anchors, row).get(), inputs, row};
    return {guide.anchors[0].get(), inputs, row, guide.hermite.data()};
  }

  void solve_corners() {
    std::vector<Step> steps;
    std::vector<const Node*> owners;
    std::vector<Journey> journeys;
    for (const Node& node : open_) {
      for (const int row : node.cell.corners) {
        if (!take(row)) continue;
        if (!node.guide) {
          journeys.push_back({row, node.hints, node.expects_obstacle});
          continue;
        }
        steps.push_back(step_to(row, *node.guide));
        owners.push_back(&node);
      }
    }
    steps_.take(steps, scenarios_, Anchors::Exact);
    for (size_t k = 0; k < steps.size(); ++k) {
      const Step& step = steps[k];
      if (step.ending != Ending::Solved) {
        journeys.push_back({step.row, owners[k]->hints});
        continue;
      }
      accept(step, scenarios_);
      anchors_[step.row] = step.anchor;
      errors_[step.row] = step.prediction_error;
      note_route(step.row);
    }
    travel(journeys, Anchors::Exact);
    for (Journey& journey : journeys) {
      anchors_[journey.row] = std::move(journey.anchor);
      reaches_[journey.row] = journey.reach;
      note_route(journey.row);
    }
  }

  // Where the lines between solved rows all lead from root to root, there is one sheet. Any line
  // then leads to the same root, and the one from the nearest corner is the shortest.
  void travel(std::span<Journey> journeys, Anchors wanted) {
    constexpr size_t least_scouts = 24;
    const bool is_plain =
        batch_.input_count > 1 && !paths_.has_changed_branch() && !paths_.base().route.is_trivial;
    if (is_plain && !are_scouts_agreed_ &&
        std::min(journeys.size(), scouts_.size()) >= least_scouts)
      are_scouts_agreed_ = scouts_agree();
    for (Journey& journey :
         journeys.first(is_plain && are_scouts_agreed_.value_or(false) ? journeys.size() : 0)) {
      if (journey.hints.empty()) continue;
      journey.shortcut = nearest(journey.hints, journey.row);
      has_taken_shortcuts_ = true;
    }
    paths_.solve(journeys, scenarios_, wanted);
    for (const Journey& journey : journeys) {
      if (journey.anchor && !are_scouts_agreed_) scouts_.push_back(journey.row);
    }
  }

  // Each is reached again from the one before. Round a cusp, that meets a fold or gives another
  // root.
  bool scouts_agree() {
    constexpr double same_root = 1e-4;
    std::vector<Journey> journeys;
    for (size_t k = 0; k < scouts_.size(); ++k)
      journeys.push_back(
          {.row = scouts_[(k + 1) % scouts_.size()], .shortcut = anchors_[scouts_[k]]});
    paths_.solve(journeys, scenarios_, Anchors::Rough);
    std::erase_if(journeys, [&](const Journey& own) {
      return own.shortcut && own.anchor &&
             chord_between(*own.anchor, *anchors_[own.row], batch_, study_.box).length <= same_root;
    });
    // The others may have been given the wrong root just now.
    for (Journey& own : journeys) own = {own.row};
    paths_.solve(journeys, scenarios_, Anchors::None);
    return journeys.empty();
  }

  void solve_strays() {
    travel(strays_, Anchors::None);
    for (const Journey& journey : std::exchange(strays_, {})) note_route(journey.row);
  }

  void note_route(int row) { rows_by_folds_[scenarios_.routes[row].folds].push_back(row); }

  // Two paths that have met no fold are seldom on different sheets, so they need agree less. With
  // one input, the longer has been over all that lies between; with more, they must be a short step
  // apart.
  bool is_one_sheet(const Anchor& a, const Anchor* b) const {
    if (b == nullptr || a.route != b->route || a.sign != b->sign) return false;
    const Chord chord = chord_between(a, *b, batch_, study_.box);
    return chord.strain <= (a.route.folds == 0 ? 2 : 1) &&
           (batch_.input_count == 1 || chord.length <= continuation::longest_step / 2);
  }

  bool has_one_sheet(const Cell& cell) const {
    const Anchor* first = anchors_[cell.corners[0]].get();
    // A trivial root shows nothing of a culture that can live between its corners.
    if (first != nullptr && first->route.is_trivial &&
        !covers_cell(continuation::spacing_on_trivial_root, cell.corners[0], cell))
      return false;
    return first != nullptr &&
           std::all_of(cell.corners.begin() + 1, cell.corners.end(),
                       [&](int row) { return is_one_sheet(*first, anchors_[row].get()); });
  }

  // Whether this part of a corner's line is as long as the cell is wide.
  bool covers_cell(double part, int row, const Cell& cell) const {
    return part * cells_.distance(cells_.inputs_of(row), paths_.base().inputs(batch_)) >=
           2 * cell.radius;
  }

  // Its rows need not walk, if the corners' paths end well before it and no path has yet been seen
  // to come round.
  bool is_beyond_all_paths(const Cell& cell) const {
    const auto ends_early = [&](int row) {
      return reaches_[row] < 1 && covers_cell(1 - reaches_[row], row, cell);
    };
    return rows_by_folds_.rbegin()->first <= 0 && std::ranges::all_of(cell.corners, ends_early);
  }

  // With one input, whatever lies between two rows is on the path of one of them. With more, a
  // corner of the cell may be cut off: by the edge of a fold, before which the sheet is there but
  // is not reached, or by the shadow that a fold casts.
  bool is_clear_of_other_sheets(const Cell& cell) const {
    if (batch_.input_count == 1) return true;
    const int folds = anchors_[cell.corners[0]]->route.folds;
    const auto is_near = [&](int row) {
      return cells_.distance(cells_.inputs_of(row), cell.centre) <= 2 * cell.radius;
    };
    for (const auto& [count, rows] : rows_by_folds_) {
      // A row without a path casts no shadow on those that meet no fold.
      const bool matters = count != folds && (folds > 0 || count > 0);
      if (matters && std::ranges::any_of(rows, is_near)) return false;
    }
    const auto is_well_beyond_fold = [&](int row) {
      return covers_cell(anchors_[row]->margin, row, cell);
    };
    return std::ranges::none_of(between_sheets_, is_near) &&
           (folds == 0 || std::ranges::all_of(cell.corners, is_well_beyond_fold));
  }

  std::vector<AnchorPointer> anchors_of(const Cell& cell) const {
    std::vector<AnchorPointer> anchors;
    for (const int row : cell.corners) {
      if (anchors_[row]) anchors.push_back(anchors_[row]);
    }
    return anchors;
  }

  std::shared_ptr<const Guide> guide_of(const Cell& cell) const {
    Guide guide{anchors_of(cell)};
    if (cell.is_line) {
      const Anchor &from = *guide.anchors[0], &to = *guide.anchors[1];
      const Anchor* third = cell.beyond < 0 ? nullptr : anchors_[cell.beyond].get();
      const bool is_usable = is_one_sheet(from, third) || is_one_sheet(to, third);
      guide.hermite = hermite_between(from, to, is_usable ? third : nullptr, batch_);
    }
    return std::make_shared<const Guide>(std::move(guide));
  }

  // Each corner has a tangent for every input, so cells stay larger where there are many.
  size_t scaled_for_inputs(size_t rows) const { return rows * (batch_.input_count / 4 + 1); }

  bool is_fine_enough(const Cell& cell) const {
    if (cell.radius == 0 ||
        cell.rows.size() <= scaled_for_inputs(cell.is_line ? least_on_line : least_in_cloud))
      return true;
    const double error = std::min(errors_[cell.corners[0]], errors_[cell.corners[1]]);
    return cell.is_line && error <= (cell.rows.size() > least_in_cloud ? least_prediction_error
                                                                       : small_prediction_error);
  }

  void judge(Node node) {
    Cell& cell = node.cell;
    if (cell.rows.size() <= cell.corners.size()) return;
    if (is_beyond_all_paths(cell)) return pathless_.push_back(std::move(cell));
    const bool is_smooth = has_one_sheet(cell);
    if (!is_smooth || !is_clear_of_other_sheets(cell)) return divide(cell, nullptr, !is_smooth);
    if (is_fine_enough(cell)) return settled_.push_back(std::move(cell));
    // Beyond a fold, only a corner's own path tells how far beyond it is.
    const bool may_guide = batch_.input_count == 1 || anchors_[cell.corners[0]]->route.folds == 0;
    divide(cell, may_guide ? guide_of(cell) : nullptr, false);
  }

  size_t input_to_cut(const Cell& cell, bool is_trusted, bool is_rough) const {
    if (const auto coarsest = is_trusted ? cells_.coarsest_input(cell) : std::nullopt)
      return *coarsest;
    const auto is_plain = [&](int row) { return anchors_[row] && anchors_[row]->route.folds == 0; };
    if (!(is_trusted || is_rough) || !std::ranges::all_of(cell.corners, is_plain))
      return cells_.widest_input(cell);
    // Else the one whose tangent changes most among the corners, and so predicts worst.
    std::pair<double, size_t> best{0, cells_.widest_input(cell)};
    for (const int row : std::span(cell.corners).subspan(1)) {
      const std::vector<double> changes =
          changes_of_effects(*anchors_[cell.corners[0]], *anchors_[row], batch_, study_.box);
      for (size_t k = 0; k < cell.ranges.size(); ++k) {
        if (changes[k] * cell.ranges[k] > best.first) best = {changes[k] * cell.ranges[k], k};
      }
    }
    return best.second;
  }

  // Between sheets, the tangents miss nearly all of the chord.
  bool has_jump(std::span<const AnchorPointer> anchors) const {
    return std::ranges::any_of(anchors, [&](const AnchorPointer& other) {
      return chord_between(*anchors[0], *other, batch_, study_.box).strain > 3;
    });
  }

  // The rows of a small cell that cannot be trusted follow their own paths.
  void divide(const Cell& cell, const std::shared_ptr<const Guide>& guide, bool is_rough) {
    constexpr size_t least_rows = 12;
    const std::vector<AnchorPointer> hints = anchors_of(cell);
    const auto has_folds = [&](int row) { return scenarios_.routes[row].folds != 0; };
    const bool expects_obstacle = std::ranges::all_of(cell.corners, has_folds);
    std::vector<Cell> parts;
    if (guide || cell.rows.size() > scaled_for_inputs(least_rows))
      parts = cells_.split(cell, input_to_cut(cell, guide != nullptr, is_rough));
    for (Cell& part : parts) open_.push_back({std::move(part), guide, hints, expects_obstacle});
    if (!parts.empty()) return;
    if (is_rough && has_jump(hints)) between_sheets_.push_back(cell.corners[0]);
    for (const int row : cell.rows) {
      if (take(row)) strays_.push_back({row, hints, expects_obstacle});
    }
  }

  // A later round may have found one.
  void reopen_those_near_other_sheets() {
    for (Cell& cell : std::exchange(pathless_, {}))
      is_beyond_all_paths(cell) ? pathless_.push_back(std::move(cell))
                                : divide(cell, nullptr, false);
    if (rows_by_folds_.size() == 1 && between_sheets_.empty()) return;
    for (Cell& cell : std::exchange(settled_, {}))
      is_clear_of_other_sheets(cell) ? settled_.push_back(std::move(cell))
                                     : divide(cell, nullptr, false);
  }

  // A line's rows go no further than its ends. Those of a cloud may lie a little beyond it.
  Region region_of(const Cell& cell) const {
    const std::shared_ptr<const Guide> guide = guide_of(cell);
    Region region{
        {}, cell.is_line ? 0 : 0.125, guide->anchors[0], guide->hermite, cell.rows.size()};
    for (size_t k = 0; k < cell.centre.size(); ++k) {
      const auto value = [&](int row) { return cells_.inputs_of(row)[k]; };
      const auto [low, high] =
          std::ranges::minmax(cell.is_line ? cell.corners : cell.rows, {}, value);
      region.sides.push_back({value(low), value(high), cell.centre[k],
                              cell.is_line ? 0 : cells_.weights()[k] / cell.radius});
    }
    if (cell.is_line) {
      std::ranges::transform(guide->anchors[0]->point, guide->anchors[1]->point,
                             std::back_inserter(region.middle),
                             [](double a, double b) { return (a + b) / 2; });
    }
    return region;
  }

  std::vector<Region> solve_guided_rows() {
    std::vector<Region> regions;
    std::vector<Flock> flocks;
    regions.reserve(settled_.size());
    for (Cell& cell : settled_) {
      const Region& region = regions.emplace_back(region_of(cell));
      std::erase_if(cell.rows, [&](int row) { return !take(row); });
      flocks.push_back(region.flock_of(cell.rows));
    }
    for (const auto [row, flock] : solve_flocks(study_, steps_, std::move(flocks), scenarios_))
      strays_.push_back({row, anchors_of(settled_[flock])});
    // The box of a slanting line holds much that is not on it.
    std::erase_if(regions, [](const Region& region) {
      const auto varies = [](const Region::Side& side) { return side.low < side.high; };
      return !region.hermite.empty() && std::ranges::count_if(region.sides, varies) > 1;
    });
    return regions;
  }

  const Study& study_;
  const Batch& batch_;
  Steps& steps_;
  OwnPaths& paths_;
  const Scenarios& scenarios_;
  const Cells cells_;
  // By row.
  std::vector<AnchorPointer> anchors_;
  std::vector<double> errors_;   // Of a corner's prediction.
  std::vector<double> reaches_;  // Of its path.
  Flags is_taken_;

  std::vector<int> scouts_;                // Corners that have followed their own paths.
  std::optional<bool> are_scouts_agreed_;  // Once they have been asked.
  bool has_taken_shortcuts_ = false;
  std::vector<Node> open_;
  std::vector<Cell> settled_, pathless_;
  std::vector<Journey> strays_;
  std::map<int, std::vector<int>> rows_by_folds_;
  std::vector<int> between_sheets_;  // Rows near which two sheets meet.
};

}  // namespace

Survey solve_in_rounds(const Study& study, Steps& steps, OwnPaths& paths,
                       const Scenarios& scenarios) {
  paths.add_base_tangents();
  Rounds hopeful(study, steps, paths, scenarios);
  Survey survey = hopeful.run();
  if (!hopeful.has_taken_shortcuts() || !paths.has_changed_branch()) return survey;
  scenarios.clear();
  return Rounds(study, steps, paths, scenarios).run();
}

}  // namespace qrcuda::parametric
