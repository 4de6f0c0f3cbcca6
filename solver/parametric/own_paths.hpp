#pragma once

#include "solver/parametric/steps.hpp"

namespace qrcuda::parametric {

// An anchor has a tangent for every input, where the follower needs one in all. With more than
// these, they are worked out only for corners that many rows share.
inline constexpr Index few_inputs = 8;

// A row that is to be solved by its own path.
struct Journey {
  int row;
  std::vector<AnchorPointer> hints;  // Those on its line, if any are, spare it a part of the way.
  bool expects_obstacle = false;     // As its neighbours met one.
  // If not null, the row may take the line from this anchor instead, provided that it meets
  // nothing.
  // Otherwise it is made null.
  AnchorPointer shortcut;

  AnchorPointer anchor;  // At its root, if that is wanted, and the path has led to a regular one.
  double reach = 1;      // The part of its line that its path covers.
};

// Solves rows by the definition: along the straight line from the base case. They march in tiles
// for as long as that meets nothing, and otherwise walk with the follower. Where no path arrives, a
// short search from the base case stands in.
class OwnPaths {
 public:
  OwnPaths(const Study& study, Steps& steps, std::shared_ptr<Anchor> base);

  void solve(std::span<Journey> journeys, const Scenarios& scenarios, Anchors wanted);
  // For a row that is known to lie beyond the end of its path.
  void search(const Scenarios& scenario);
  // Why a row has no root.
  std::string explain(std::span<const double> inputs, const diagnosis::Wording& wording);

  const Anchor& base() const { return *base_; }
  // If it lacks them. They cost a solve for each input, and without them no row marches.
  void add_base_tangents();
  // Whether any path has come round a fold or through a branch point, or a shortcut has met a fold
  // that the path has not.
  bool has_changed_branch() const { return has_changed_branch_; }
  // For the rows of later chunks to set out from.
  void remember(AnchorPointer anchor);

 private:
  // A line from the base case, and the part of it that a path covers.
  struct DeadEnd {
    std::vector<double> inputs;
    double reach;
  };
  struct March;

  std::span<const double> origin() const { return base_->inputs(batch_); }
  std::optional<March> begin_march(Journey& journey, std::span<const double> goal) const;
  void march(std::vector<March> marches, const Scenarios& scenarios, Anchors wanted,
             std::vector<Journey*>& left);
  std::optional<double> known_reach(std::span<const double> inputs) const;
  void walk(std::span<Journey* const> journeys, const Scenarios& scenarios, Anchors wanted);
  continuation::Path follow(continuation::Line& line, std::span<const double> inputs) const;
  continuation::Path follow(continuation::Line& line, Journey& journey,
                            std::span<const double> inputs);

  const Study& study_;
  const Batch& batch_;
  Steps& steps_;
  std::shared_ptr<Anchor> base_;
  std::deque<AnchorPointer> remembered_;
  std::deque<DeadEnd> dead_ends_;
  std::atomic<bool> has_changed_branch_ = false;
};

// Gives the row of a step that has ended as solved its status and its anchor's route.
void accept(const Step& step, const Scenarios& scenarios);

}  // namespace qrcuda::parametric
