#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/system/callback.hpp"
#include "core/system/expression.hpp"

namespace qrcuda {

struct Tables;

// An expression with its variables and constants lifted into slots, and the rows that have it.
struct Form {
  std::vector<Node> nodes;  // Postfix.
  Index variable_slots = 0;
  Index constant_slots = 0;
  std::vector<double> shared;  // The constants that are alike in every instance.

  // The instance table. The variables of one instance are all different.
  std::vector<Index> rows;
  std::vector<Index> variables;
  std::vector<double> constants;

  // In place of the nodes. Its rows are all equations or all definitions.
  std::shared_ptr<Callback> callback;
  std::shared_ptr<const Tables> tables;  // The system's, if its nodes look one up.

  Index instance_count() const { return static_cast<Index>(rows.size()); }
  std::span<const Index> variables_of(Index instance) const {
    return {variables.data() + size_t(instance) * variable_slots, size_t(variable_slots)};
  }
  std::span<const double> constants_of(Index instance) const {
    return {constants.data() + size_t(instance) * constant_slots, size_t(constant_slots)};
  }
};

struct Row {
  Index form;
  Index instance;
};

// An equation whose value must lie in a range rather than be 0. It is checked, not solved for.
struct Inequality {
  Index equation;
  double lower;
  double upper;
};

// The structure of a model, which never changes; its numbers are in a State.
//
// The model's own equations and variables come first. After them, row `equation_count + k` reads
// `v - expression` and defines the intermediate `v`, which is variable `variable_count + k` and
// slot 0 of the row. Intermediates are a file's defined variables and the segments of long sums;
// each uses only those before it.
struct System {
  Index variable_count = 0;
  Index equation_count = 0;
  std::vector<Form> forms;
  std::vector<Row> rows;
  std::vector<Inequality> inequalities;  // By equation.
  std::shared_ptr<const Tables> tables;  // Null if it has none.

  Index row_count() const { return static_cast<Index>(rows.size()); }
  Index intermediate_count() const { return row_count() - equation_count; }
  Index column_count() const { return variable_count + intermediate_count(); }
  bool is_definition(Index row) const { return row >= equation_count; }
  bool is_intermediate(Index variable) const { return variable >= variable_count; }
  Index defined_by(Index row) const { return row - equation_count + variable_count; }
  Index definition_of(Index variable) const { return variable - variable_count + equation_count; }
  std::span<const Index> variables_of(Index row) const {
    return forms[rows[row].form].variables_of(rows[row].instance);
  }
  // Once it has all its forms.
  void give_tables(std::shared_ptr<const Tables> given) {
    tables = std::move(given);
    for (Form& form : forms) {
      for (const Node node : form.nodes) {
        if (node.op == Op::Table) form.tables = tables;
      }
    }
  }
};

}  // namespace qrcuda
