#include "plugin/kit/system_check.hpp"

#include <fmt/core.h>
#include <qrcuda.h>

#include <algorithm>
#include <utility>

#include "core/support/error.hpp"
#include "core/system/builder.hpp"
#include "core/system/state.hpp"

namespace qrcuda::plugin {
namespace {

// The interface's numbers are fixed, so a new operator goes last.
static_assert(int(Op::Literal) == QRCUDA_INTEGER && int(Op::Lnm) == QRCUDA_LNM &&
              int(Op::PowInt) == QRCUDA_POW_INT && int(Op::Less) == QRCUDA_LESS &&
              int(Op::Table) == QRCUDA_TABLE);

bool is_below(Index value, std::int64_t limit) { return value >= 0 && value < limit; }

class FormCheck {
 public:
  FormCheck(System& system, Index number, std::vector<Index>& last_user)
      : system_(system), form_(system.forms[number]), number_(number), last_user_(last_user) {}

  bool run() && {
    if (form_.callback && !form_.nodes.empty()) fail("it has both nodes and a callback");
    if (!form_.callback) check_nodes();
    for (Index instance = 0; instance < form_.instance_count(); ++instance) check_row(instance);
    return is_regular_ && !form_.rows.empty() && !needs_segments(form_.nodes);
  }

 private:
  [[noreturn]] void fail(std::string_view fault) const {
    throw InputError(fmt::format("form {}: {}", number_, fault));
  }

  bool has_valid_argument(Node node) const {
    switch (node.op) {
      case Op::Variable: return is_below(node.argument, form_.variable_slots);
      case Op::Constant: return is_below(node.argument, form_.constant_slots);
      case Op::Shared: return is_below(node.argument, std::ssize(form_.shared));
      case Op::PowInt: return node.argument >= -32 && node.argument <= 32;
      case Op::Sum: return node.argument >= 0;
      default: return node.op >= Op::Variable && node.op <= Op::Table;
    }
  }

  bool names_table(Node leaf) const {
    const auto is_place = [&](double k) {
      return system_.tables && k >= 0 && k < double(system_.tables->list.size()) &&
             k == std::trunc(k);
    };
    if (leaf.op == Op::Literal) return is_place(leaf.argument);
    if (leaf.op == Op::Shared) return is_place(form_.shared[leaf.argument]);
    for (Index i = 0; leaf.op == Op::Constant && i < form_.instance_count(); ++i) {
      if (!is_place(form_.constants_of(i)[leaf.argument])) return false;
    }
    return leaf.op == Op::Constant;
  }

  void check_nodes() {
    std::vector<Index> uses(form_.variable_slots, 0);
    std::vector<Node> stack;        // The last node of each operand.
    bool takes_first_node = false;  // Before the last node does.
    for (size_t k = 0; k < form_.nodes.size(); ++k) {
      const Node node = form_.nodes[k];
      if (!has_valid_argument(node)) fail(fmt::format("node {} has a bad operator or argument", k));
      const auto depth = std::ssize(stack);
      if (depth < node.operands()) fail(fmt::format("node {} lacks an operand", k));
      if (k > 0 && k + 1 < form_.nodes.size() && depth == node.operands()) takes_first_node = true;
      if (node.op == Op::Table && !names_table(stack[depth - 3]))
        fail(fmt::format("node {} has no table's place as its first operand", k));
      stack.resize(depth - node.operands());
      stack.push_back(node);
      if (node.op == Op::Variable) ++uses[node.argument];
      if (node.op == Op::Sum && node.argument < 2) is_regular_ = false;
    }
    if (stack.size() != 1) fail(fmt::format("its nodes leave {} values, not one", stack.size()));
    if (std::ranges::count(uses, 0) > 0) is_regular_ = false;
    can_define_ = form_.nodes.front() == Node{Op::Variable, 0} && uses[0] == 1 &&
                  form_.nodes.back().op == Op::Sub && !takes_first_node;
  }

  void check_row(Index instance) {
    const Index row = form_.rows[instance];
    if (!is_below(row, system_.row_count())) fail(fmt::format("there is no row {}", row));
    if (system_.rows[row].form >= 0) fail(fmt::format("row {} is given twice", row));
    system_.rows[row] = {number_, instance};
    std::span<const Index> variables = form_.variables_of(instance);
    const bool defines = system_.is_definition(row);
    if (form_.callback && defines != system_.is_definition(form_.rows.front())) {
      fail("a callback cannot serve both equations and intermediates");
    }
    if (defines && (!can_define_ || variables.empty() || variables[0] != system_.defined_by(row))) {
      fail(fmt::format("row {} must read `slot 0 - value`, with variable {} in slot 0 alone", row,
                       system_.defined_by(row)));
    }
    for (const Index variable : variables.subspan(defines ? 1 : 0)) {
      if (!is_below(variable, defines ? system_.defined_by(row) : system_.column_count())) {
        fail(fmt::format("row {} cannot use variable {}", row, variable));
      }
      if (std::exchange(last_user_[variable], row) != row) continue;
      if (form_.callback) fail(fmt::format("row {} has variable {} twice", row, variable));
      is_regular_ = false;
    }
  }

  System& system_;
  const Form& form_;
  Index number_;
  std::vector<Index>& last_user_;  // By variable.
  bool is_regular_ = true;
  bool can_define_ = true;
};

void check_inequalities(System& system) {
  std::ranges::sort(system.inequalities, {}, &Inequality::equation);
  Index previous = -1;
  for (const auto [equation, lower, upper] : system.inequalities) {
    if (!is_below(equation, system.equation_count) ||
        std::exchange(previous, equation) == equation || std::isunordered(lower, upper)) {
      throw InputError(fmt::format(
          "the inequality for equation {} is out of range, given twice, or has NaN", equation));
    }
  }
}

}  // namespace

bool check_and_index(System& system, Index intermediate_count) {
  std::int64_t given = 0;
  for (const Form& form : system.forms) given += form.instance_count();
  constexpr Index most = std::numeric_limits<Index>::max() / 2;
  if (!is_below(system.variable_count, most) || !is_below(system.equation_count, most) ||
      !is_below(intermediate_count, most)) {
    throw InputError("the system has a count that is negative or above 2^30");
  }
  if (given != system.equation_count + intermediate_count) {
    throw InputError(fmt::format("the forms have {} rows, but the system has {}", given,
                                 system.equation_count + intermediate_count));
  }
  system.rows.assign(given, {-1, -1});
  std::vector<Index> last_user(system.column_count(), -1);
  bool is_regular = true;
  for (Index form = 0; form < std::ssize(system.forms); ++form) {
    if (!FormCheck(system, form, last_user).run()) is_regular = false;
  }
  check_inequalities(system);
  return is_regular;
}

}  // namespace qrcuda::plugin
