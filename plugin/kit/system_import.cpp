#include "plugin/kit/system_import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "core/system/builder.hpp"
#include "plugin/boundary.hpp"
#include "plugin/kit/system_check.hpp"

namespace qrcuda::plugin {
namespace {

class HostCallback : public Callback {
 public:
  HostCallback(const qrcuda_form& form, std::shared_ptr<std::mutex> turn)
      : call_(form.callback),
        call_tile_(has_member(form, &qrcuda_form::tile_callback) ? form.tile_callback : nullptr),
        user_(form.user),
        turn_(std::move(turn)) {}

  double evaluate(std::span<const double> slots, std::span<double> slopes,
                  std::string* fault) override {
    const std::scoped_lock lock(*turn_);
    double residual = not_a_number;
    qrcuda_message why;
    why.text[0] = '\0';
    if (call_(user_, slots.data(), &residual, slopes.empty() ? nullptr : slopes.data(), &why) ==
        0) {
      return residual;
    }
    if (fault != nullptr) fault->assign(why.text, std::ranges::find(why.text, '\0'));
    return not_a_number;
  }

  void evaluate_tile(std::span<const double> slots, std::span<double> residuals,
                     std::span<double> slopes) override {
    if (call_tile_ == nullptr) return Callback::evaluate_tile(slots, residuals, slopes);
    const std::scoped_lock lock(*turn_);
    call_tile_(user_, count_of(residuals), slots.data(), residuals.data(),
               slopes.empty() ? nullptr : slopes.data());
  }

 private:
  qrcuda_row_callback call_;
  qrcuda_tile_callback call_tile_;
  void* user_;
  std::shared_ptr<std::mutex> turn_;
};

Form copy_form(const qrcuda_form& form, const std::shared_ptr<std::mutex>& turn) {
  if (form.variable_slots < 0 || form.constant_slots < 0) {
    refuse_argument("a form", "has a negative number of slots");
  }
  const std::int64_t rows = form.row_count;
  Form copy{
      .variable_slots = form.variable_slots,
      .constant_slots = form.constant_slots,
      .shared = copy_of(form.shared, form.shared_count, "a form's `shared`"),
      .rows = copy_of(form.rows, rows, "a form's `rows`"),
      .variables = copy_of(form.variables, rows * form.variable_slots, "a form's `variables`"),
      .constants = copy_of(form.constants, rows * form.constant_slots, "a form's `constants`")};
  for (const qrcuda_node node : array_of(form.nodes, form.node_count, "a form's `nodes`")) {
    copy.nodes.push_back({static_cast<Op>(node.op), node.argument});
  }
  if (form.callback != nullptr) copy.callback = std::make_shared<HostCallback>(form, turn);
  return copy;
}

std::shared_ptr<const Tables> copy_tables(const qrcuda_system& system) {
  if (!has_member(system, &qrcuda_system::tables) || system.table_count == 0) return nullptr;
  std::vector<Table> tables;
  for (const qrcuda_table* table : records_of(system.tables, system.table_count, "`tables`")) {
    tables.push_back({copy_of(table->first_knots, table->first_count, "a table's `first_knots`"),
                      copy_of(table->second_knots, table->second_count, "a table's `second_knots`"),
                      copy_of(table->values, std::int64_t(table->first_count) * table->second_count,
                              "a table's `values`"),
                      table->is_cubic != 0});
    if (const std::string fault = fault_of(tables.back()); !fault.empty())
      throw InputError(fmt::format("table {}: {}", tables.size() - 1, fault));
  }
  return std::make_shared<Tables>(std::move(tables));
}

// Forms that differ only in their shared constants would each be compiled on their own.
bool has_repeated_forms(const System& system) {
  constexpr size_t few = 64;
  std::unordered_set<size_t> shapes;
  size_t expressions = 0;
  for (const Form& form : system.forms) {
    if (form.callback) continue;
    shapes.insert(hash_of(form.nodes));
    ++expressions;
  }
  return expressions > shapes.size() + std::min(few, shapes.size() / 2);
}

// Writes every row out for a SystemBuilder, which numbers the intermediates anew.
class Rebuilder {
 public:
  Rebuilder(const System& system, std::vector<Index>& intermediates)
      : system_(system), builder_(system.variable_count), intermediates_(intermediates) {}

  System run() && {
    for (Index row = system_.equation_count; row < system_.row_count(); ++row) {
      intermediates_.push_back(add(row));
    }
    for (Index row = 0; row < system_.equation_count; ++row) add(row);
    for (const Inequality& range : system_.inequalities) {
      builder_.make_inequality(range.equation, range.lower, range.upper);
    }
    System rebuilt = std::move(builder_).finish();
    rebuilt.give_tables(system_.tables);
    return rebuilt;
  }

 private:
  Index add(Index row) {
    const auto [number, instance] = system_.rows[row];
    const Form& form = system_.forms[number];
    const size_t skipped = system_.is_definition(row) ? 1 : 0;
    std::vector<Index> variables(skipped);
    for (const Index v : form.variables_of(instance).subspan(skipped)) {
      variables.push_back(system_.is_intermediate(v) ? intermediates_[v - system_.variable_count]
                                                     : v);
    }
    const std::vector<double> constants(form.constants_of(instance).begin(),
                                        form.constants_of(instance).end());
    if (form.callback) {
      return skipped > 0
                 ? builder_.define(form.callback, std::span(variables).subspan(1), constants)
                 : builder_.add_equation(form.callback, variables, constants);
    }
    expression_.clear();
    for (const Node node :
         std::span(form.nodes).subspan(skipped, form.nodes.size() - 2 * skipped)) {
      write(node, form, variables, constants);
    }
    return skipped > 0 ? builder_.define(expression_) : builder_.add_equation(expression_);
  }

  void write(Node node, const Form& form, std::span<const Index> variables,
             std::span<const double> constants) {
    switch (node.op) {
      case Op::Variable: return expression_.variable(variables[node.argument]);
      case Op::Constant: return expression_.constant(constants[node.argument]);
      case Op::Shared: return expression_.constant(form.shared[node.argument]);
      case Op::Literal: return expression_.constant(node.argument);
      case Op::Sum: return expression_.sum(node.argument);
      case Op::Table: return expression_.look_up(2);
      case Op::PowInt: expression_.constant(node.argument); return expression_.apply(Op::Pow);
      default: return expression_.apply(node.op);
    }
  }

  const System& system_;
  SystemBuilder builder_;
  Expression expression_;
  std::vector<Index>& intermediates_;
};

}  // namespace

System import_system(const qrcuda_system* system, std::vector<Index>& intermediates) {
  const qrcuda_system& theirs = sized(system, "the system");
  System copy{theirs.variable_count, theirs.equation_count};
  const auto turn = std::make_shared<std::mutex>();
  for (const qrcuda_form* form : records_of(theirs.forms, theirs.form_count, "`forms`")) {
    copy.forms.push_back(copy_form(*form, turn));
  }
  for (const auto& range :
       array_of(theirs.inequalities, theirs.inequality_count, "`inequalities`")) {
    copy.inequalities.push_back({range.equation, range.lower, range.upper});
  }
  copy.give_tables(copy_tables(theirs));
  const bool is_regular = check_and_index(copy, theirs.intermediate_count);
  if (!is_regular || has_repeated_forms(copy)) return Rebuilder(copy, intermediates).run();
  for (Index v = copy.variable_count; v < copy.column_count(); ++v) intermediates.push_back(v);
  return copy;
}

HostNames::HostNames(const qrcuda_system& system)
    : describe_(system.describe),
      units_of_(has_member(system, &qrcuda_system::units_of) ? system.units_of : nullptr),
      user_(system.user) {}

Unit HostNames::unit(Index variable) const {
  if (units_of_ == nullptr) return {};
  const std::scoped_lock lock(mutex_);
  const qrcuda_units units = units_of_(user_, variable);
  return units.factor > 0 ? Unit{text_of(units.text), units.factor, units.offset} : Unit{};
}

std::string HostNames::ask(int32_t what, Index index) const {
  if (describe_ == nullptr) return "";
  const std::scoped_lock lock(mutex_);
  return text_of(describe_(user_, what, index));
}

std::string HostNames::variable(Index variable) const {
  const std::string name = ask(QRCUDA_VARIABLE_NAME, variable);
  return name.empty() ? fmt::format("x[{}]", variable) : name;
}

std::string HostNames::equation(Index equation) const {
  const std::string name = ask(QRCUDA_EQUATION_NAME, equation);
  return name.empty() ? fmt::format("equation[{}]", equation) : name;
}

std::optional<SourcePosition> HostNames::position(Index equation) const {
  const std::string place = ask(QRCUDA_EQUATION_PLACE, equation);
  if (place.empty()) return std::nullopt;
  return SourcePosition{place};
}

std::string HostNames::dimension_fault(Index equation) const {
  return ask(QRCUDA_EQUATION_UNITS, equation);
}

}  // namespace qrcuda::plugin
