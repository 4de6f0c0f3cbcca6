// Mehrotra's predictor-corrector method, for the switches of a block.
//
// The minimum y of a and b leaves each a slack, a - y and b - y, and one of the two is 0. Here both
// stay positive while their product falls, so that no switch has to be decided early. Semismooth
// Newton moves a contact's edge by one cell in each step; this needs some twenty steps on any mesh.
// Eliminating the slacks from a step turns each switch into a blend, so the Jacobian keeps its
// pattern.

#include <algorithm>

#include "solver/rescue/blended_rows.hpp"
#include "solver/rescue/strategy.hpp"

namespace qrcuda::rescue {
namespace {

constexpr int most_interior_steps = 80;
constexpr double way_to_zero_slack = 0.99;
// Of the products, beside their first values. The smaller slack of each pair is then rounding, even
// where the larger is only 1e-8 of its first value.
constexpr double least_gap = 1e-24;

using Pair = std::array<double, 2>;

// One switch of one row.
struct Slacks {
  Pair value, change{};
  Pair weight{1, 1};  // Of the operands.
  double first_product;
  double shift = 0;  // The c of its blend.

  double gap_after(double length) const {
    return (value[0] + length * change[0]) * (value[1] + length * change[1]) / first_product;
  }
};

// A group's switches. Their slacks go switch by switch.
struct Switches {
  BlendedRows rows;
  std::vector<Slacks> slacks;
};

class InteriorPoint : public DirectionRule {
 public:
  explicit InteriorPoint(Block& block) : block_(block) {
    for (const Group& group : block.batch.groups) {
      if (has_switches(block.batch, group)) groups_.push_back({{block.batch, group}});
    }
  }

  // Its one step goes to the end of the central path.
  bool find(const Fit& /*fit*/) override {
    const Vector start(block_.linear.at.point.begin(), block_.linear.at.point.end());
    x_ = start;
    for (Switches& group : groups_) begin(group);
    for (int steps = 0; steps < most_interior_steps && gap_after(0) > least_gap; ++steps) {
      if (!block_.may_go_on() || !take_step()) break;
    }
    block_.linearize(start);
    for (Index j = 0; j < block_.size(); ++j)
      block_.linear.direction[j] = j < block_.free_size() ? x_[j] - start[j] : 0;
    return is_done_ = true;
  }

  bool is_done() const override { return is_done_; }

 private:
  // Each slack starts as large as its operand can be, so the operands' units do not matter. Nested
  // switches also add one's operand to another's, so those of a condition are brought to size 1.
  void begin(Switches& group) const {
    BlendedRows& rows = group.rows;
    for (size_t number = 0; number < rows.switch_count(); ++number) {
      const std::array operands{rows.operand_at(number, 0, x_), rows.operand_at(number, 1, x_)};
      for (Index i = 0; i < rows.group.count(); ++i) {
        Pair size{};
        for (const int side : {0, 1})
          size[side] = std::fabs(operands[side].values[i]) + response(rows, operands[side], i);
        const double larger = std::max(size[0], size[1]);
        for (double& own : size) own = own > 0 ? own : larger > 0 ? larger : 1;
        Pair weight{1, 1};
        if (rows.is_condition(number))
          weight = {1 / std::exchange(size[0], 1), 1 / std::exchange(size[1], 1)};
        group.slacks.push_back(
            {.value = size, .weight = weight, .first_product = size[0] * size[1]});
        rows.blend(number, i, weight[0] / 2, weight[1] / 2, 0);
      }
    }
  }

  // To a change of each unknown by its scale.
  double response(const BlendedRows& rows, const BlendedRows::Linear& linear, Index i) const {
    double sum = 0;
    rows.each_slope(linear, i, [&](size_t cell, double slope) {
      sum += std::fabs(slope) * block_.linear.scales.variable[rows.group.variables[cell]];
    });
    return sum;
  }

  bool take_step() {
    find_slack_changes(block_.solve(blend_for(0, false)));
    const double gap = gap_after(0);
    const double centring = std::pow(gap_after(std::min(longest_length(), 1.0)) / gap, 3);
    const Vector step = block_.solve_again(blend_for(centring * gap, true));
    find_slack_changes(step);
    double length = std::min(way_to_zero_slack * longest_length(), 1.0);
    if (!std::isfinite(gap_after(length))) return false;
    for (; !block_.linearize(block_.moved(x_, step, length)).defined; length /= 2) {
      if (length < 1e-8) return false;
    }
    x_.assign(block_.linear.at.point.begin(), block_.linear.at.point.end());
    each_pair([&](Slacks& s) {
      for (const int side : {0, 1}) s.value[side] += length * s.change[side];
    });
    return true;
  }

  // Makes the block's linearization that of a step towards this gap, and returns its residuals. A
  // corrector allows for the product of the predictor's changes.
  Vector blend_for(double gap, bool is_corrector) {
    Vector residuals(block_.linear.at.residual.begin(), block_.linear.at.residual.end());
    Scales& scales = block_.linear.scales;
    block_.spend(4);
    for (auto& [rows, slacks] : groups_) {
      const Index count = rows.group.count();
      for (size_t k = 0; k < slacks.size(); ++k) {
        Slacks& s = slacks[k];
        const auto [a, b] = s.value;
        const double second_order = is_corrector ? s.change[0] * s.change[1] : 0;
        s.shift = (a * b + gap * s.first_product - second_order) / (a + b);
        rows.blend(k / count, Index(k % count), s.weight[0] * b / (a + b),
                   s.weight[1] * a / (a + b), rows.is_minimum(k / count) ? s.shift : -s.shift);
      }
      const BlendedRows::Linear linear = rows.rows_at(x_);
      for (Index i = 0; i < count; ++i) {
        const Index row = rows.group.rows[i];
        residuals[row] = linear.values[i];
        if (is_corrector) continue;
        rows.each_slope(linear, i, [&, &entries = rows.group.entries](size_t cell, double slope) {
          block_.linear.at.jacobian[entries[cell]] = slope;
        });
        scales.weight[row] = row_weight(response(rows, linear, i), 0, 1);
      }
    }
    return residuals;
  }

  void find_slack_changes(const Vector& step) {
    for (Switches& group : groups_) {
      const BlendedRows& rows = group.rows;
      for (size_t number = 0; number < rows.switch_count(); ++number) {
        const std::array operands{rows.operand_at(number, 0, x_), rows.operand_at(number, 1, x_)};
        for (Index i = 0; i < rows.group.count(); ++i) {
          Slacks& s = group.slacks[number * rows.group.count() + i];
          Pair next{};
          for (const int side : {0, 1}) {
            next[side] = operands[side].values[i];
            rows.each_slope(operands[side], i, [&](size_t cell, double slope) {
              next[side] += slope * step[rows.group.variables[cell]];
            });
          }
          const double excess =
              (s.weight[0] * next[0] - s.weight[1] * next[1]) * (rows.is_minimum(number) ? 1 : -1);
          const auto [a, b] = s.value;
          s.change = {s.shift + excess * a / (a + b) - a, s.shift - excess * b / (a + b) - b};
        }
      }
    }
  }

  template <class Visit>
  void each_pair(const Visit& visit) {
    for (Switches& group : groups_) std::ranges::for_each(group.slacks, visit);
  }

  // The mean of the products.
  double gap_after(double length) {
    double sum = 0, count = 0;
    each_pair([&](const Slacks& s) { sum += s.gap_after(length), ++count; });
    return sum / count;
  }

  // At which the first slack reaches 0.
  double longest_length() {
    double length = infinity;
    each_pair([&](const Slacks& s) {
      for (const int side : {0, 1}) {
        if (s.change[side] < 0) length = std::min(length, -s.value[side] / s.change[side]);
      }
    });
    return length;
  }

  Block& block_;
  std::vector<Switches> groups_;
  Vector x_;
  bool is_done_ = false;
};

}  // namespace

std::unique_ptr<DirectionRule> interior_point(Block& block) {
  return std::make_unique<InteriorPoint>(block);
}

}  // namespace qrcuda::rescue
