#pragma once

#include "codegen/tape.hpp"
#include "solver/rescue/block.hpp"

namespace qrcuda::rescue {

// A switch is a minimum or maximum in an equation. A complementarity condition has one or two.
bool has_switches(const Batch& batch, const Group& group);
bool has_switches(const Batch& batch);

// A group's rows, with each switch between a and b replaced by the blend u a + v b - c.
class BlendedRows {
 public:
  // By instance; the slopes go column by column, for the group's unknown slots.
  struct Linear {
    Vector values, slopes;
  };

  BlendedRows(const Batch& batch, const Group& group);

  // Inner ones come first.
  size_t switch_count() const { return operands_.size(); }
  bool is_minimum(size_t number) const { return is_minimum_[number] != 0; }
  // Whether it is one of a nest that makes up its row, so that no root depends on its operands'
  // scales.
  bool is_condition(size_t number) const { return is_condition_[number] != 0; }
  void blend(size_t number, Index instance, double u, double v, double c);

  Linear rows_at(const Vector& point) const { return evaluate(rows_, point); }
  Linear operand_at(size_t number, int side, const Vector& point) const {
    return evaluate(operands_[number][side], point);
  }

  // Calls visit(cell, slope) for each of an instance's unknowns, with its cell in the group's
  // tables.
  template <class Visit>
  void each_slope(const Linear& linear, Index instance, const Visit& visit) const {
    size_t next = instance;
    for (size_t slot = 0; slot < group.unknown_slots.size(); ++slot) {
      if (group.unknown_slots[slot] == 0) continue;
      const size_t cell = slot * group.rows.size() + instance;
      if (group.entries[cell] >= 0) visit(cell, linear.slopes[next]);
      next += group.rows.size();
    }
  }

  const Group& group;

 private:
  Linear evaluate(const codegen::Tape& tape, const Vector& point) const;

  codegen::Tape rows_;
  std::vector<std::array<codegen::Tape, 2>> operands_;
  Flags is_minimum_, is_condition_;
  Vector constants_;  // The group's, and then u, v and c for each switch.
};

}  // namespace qrcuda::rescue
