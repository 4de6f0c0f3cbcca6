#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "core/system/system.hpp"
#include "core/system/table.hpp"

namespace qrcuda {

// An expression whose form has been found once, for a reader that knows it will recur. Its
// variables are placeholders 0, 1, 2..., bound anew for each equation.
class Pattern {
 private:
  friend class SystemBuilder;
  Expression expression_;
  Index form_ = -1;                  // -1 if the expression has to be cut into segments.
  std::vector<Index> placeholders_;  // By slot.
};

// Whether a SystemBuilder would cut these nodes into several rows.
bool needs_segments(std::span<const Node> nodes);
size_t hash_of(std::span<const Node> nodes);

// Collects expressions into a System, finding their forms by hashing.
class SystemBuilder {
 public:
  explicit SystemBuilder(Index variable_count);

  // Adds `residual = 0` and returns its number; equations count up from 0.
  Index add_equation(const Expression& residual);
  // The same, with `variables[k]` for placeholder k. They need not all be different.
  Index add_equation(const Pattern& residual, std::span<const Index> variables);
  Pattern prepare(const Expression& residual);

  // Turns an equation into `lower <= residual <= upper`.
  void make_inequality(Index equation, double lower, double upper);

  // Returns the number by which expressions look it up; equal tables get the same. Throws
  // InputError if it defines no function.
  Index add_table(Table table);

  // Returns a variable that stands for `value` in later expressions.
  Index define(const Expression& value);

  // Callback rows, whose variables must all be different. A defining one gets the new variable as
  // its slot 0, before the others, and must be `slot 0 - value`.
  Index add_equation(const std::shared_ptr<Callback>& residual, std::span<const Index> variables,
                     const std::vector<double>& constants);
  Index define(const std::shared_ptr<Callback>& row, std::span<const Index> variables,
               const std::vector<double>& constants);

  // An empty builder for equations that are to follow these, so that another thread can add them.
  SystemBuilder sequel() const { return SystemBuilder(next_intermediate()); }
  // As if their equations had been added here. They must have no callback rows and no tables.
  void append(std::vector<SystemBuilder> sequels, int threads);

  System finish(int threads = 1) &&;

 private:
  // The sequels' tables for one form, and how many instances it has with them.
  struct Parts {
    std::vector<Form*> forms;
    Index instances = 0;
  };

  void take_rows(SystemBuilder& sequel, std::vector<Parts>& parts);
  Index next_intermediate() const;
  Row add_callback_row(const std::shared_ptr<Callback>& callback,
                       const std::vector<double>& constants);
  Row add_row(const Expression& expression);
  Row add_instance(Index form, const std::vector<double>& constants);
  Index find_form(const Expression& expression);
  Index number_of_form(const std::vector<Node>& nodes, Index variable_slots, Index constant_slots);
  Index define_tail(Expression& expression, size_t first, Index operands);
  Expression& segmented(const Expression& expression);
  void segment_sum(Expression& expression, std::vector<size_t>& starts, Index terms);
  bool slots_are_distinct();

  System system_;
  std::vector<Row> definitions_;
  std::vector<Table> tables_;
  std::unordered_multimap<size_t, Index> forms_by_hash_, tables_by_hash_;
  std::unordered_map<const Callback*, Index> forms_by_callback_;

  // Scratch for the row at hand.
  Expression segmented_, definition_;
  std::vector<Node> nodes_;
  std::vector<Index> slots_;
  std::vector<Index> slot_of_;  // By variable; -1 between rows.
};

}  // namespace qrcuda
