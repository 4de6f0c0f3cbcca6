#include <algorithm>
#include <bit>
#include <numeric>

#include "core/system/table.hpp"
#include "kernels/balls/balls.hpp"
#include "kernels/balls/operators.hpp"
#include "kernels/step_rules.hpp"

namespace qrcuda::balls {
namespace {

// What doubles make of a value, and whether any unknown has a part in it.
struct Shadow {
  double value = 0;
  bool moves = false;
};

bool is_stepped(Op op) {
  return op == Op::Floor || op == Op::Ceil || op == Op::Not || (op >= Op::Less && op <= Op::Or);
}

Enclosure enclosure_of(const Ball& ball) {
  constexpr double least = std::numeric_limits<double>::denorm_min();
  if (!ball.is_finite()) return {not_a_number, infinity};
  if (ball.has_zero()) return {0, ball.is_zero() ? 0 : std::max(ball.radius(), least)};
  const double magnitude = std::max(std::fabs(ball.midpoint()), least);
  return {arb_is_negative(ball) != 0 ? -magnitude : magnitude, ball.radius()};
}

class BallRows {
 public:
  BallRows(const Batch& batch, const Request& request)
      : batch_(batch), request_(request), point_(batch.point_size()) {
    for (Index j = 0; j < batch.point_size(); ++j) {
      if (j < batch.size()) {
        set_unknown(point_[j], request.point[j], request.tails[j]);
        if (request.radii.empty()) continue;
        arb_set_d(result_, request.radii[j]);
        arb_add_error(point_[j], result_);
      } else {
        set_constant(point_[j], request.point[j]);
      }
    }
  }
  BallRows(const BallRows&) = delete;
  BallRows& operator=(const BallRows&) = delete;

  // Calls visit(group, instance) for each row, after assigning the intermediates that it uses.
  template <class Visit>
  void each_row(const Visit& visit) {
    for (const Group& group : batch_.groups) {
      for (Index k = 0; k < group.count(); ++k) {
        if (group.assigns) arb_neg(point_[group.rows[k]], evaluate(group, k));
        visit(group, k);
      }
    }
  }

  const Ball& evaluate(const Group& group, Index instance) {
    const Form& form = batch_.system->forms[group.form];
    stack_.resize(std::max(stack_.size(), form.nodes.size() + 1));
    shadows_.resize(stack_.size());
    if (form.callback) return call(form, group, instance);
    size_t top = 0;
    for (const Node node : form.nodes) {
      top -= node.operands();
      if (node.op == Op::Variable) {
        load_variable(top, group, instance, node.argument);
      } else if (node.operands() == 0) {
        load_constant(top, node.op == Op::Literal ? node.argument
                           : node.op == Op::Shared
                               ? form.shared[node.argument]
                               : group.constants[cell(group, instance, node.argument)]);
      } else {
        operate(top, node, form);
      }
      ++top;
    }
    return stack_[0];
  }

  // By differences, which are as good as derivatives with this many bits.
  void find_slopes(const Group& group, Index instance, double* jacobian) {
    const Ball at_point = evaluate(group, instance);
    Ball step, slope;
    for (size_t k = instance; k < group.entries.size(); k += group.rows.size()) {
      if (group.entries[k] < 0 || (group.assigns && k == size_t(instance))) continue;
      Ball& x = point_[group.variables[k]];
      const Ball saved = x;
      arb_mul_2exp_si(step, x, -request_.precision / 3);
      arb_add(x, x, step, request_.precision);
      arb_sub(slope, evaluate(group, instance), at_point, request_.precision);
      arb_div(slope, slope, step, request_.precision);
      x = saved;
      const double value = enclosure_of(slope).value;
      if (std::isfinite(value)) jacobian[group.entries[k]] = value;
    }
  }

 private:
  static size_t cell(const Group& group, Index instance, Index slot) {
    return slot * group.rows.size() + instance;
  }

  void blur(Ball& x, double value) const {
    if (request_.blur != 0) mag_set_d(arb_radref(arb_ptr(x)), request_.blur * std::fabs(value));
  }

  void set_unknown(Ball& x, double value, double tail) {
    arb_set_d(x, value);
    arb_set_d(result_, tail);
    if (tail != 0 && x.is_finite()) arb_add(x, x, result_, ARF_PREC_EXACT);
    blur(x, value);
  }

  // A number as short as 1 or 0.5 is taken to be exact.
  void set_constant(Ball& x, double value) {
    const auto bits = std::bit_cast<std::uint64_t>(std::fabs(value)) * 0x9E3779B97F4A7C15;
    const double factor = random_factor(static_cast<int>(bits >> 34) + request_.seed);
    const bool is_rounded = std::fabs(value) > 0x1p24 || value != static_cast<float>(value);
    set_unknown(x, value, is_rounded ? value * request_.nudge * factor : 0);
  }

  void load_variable(size_t top, const Group& group, Index instance, Index slot) {
    const Index j = group.variables[cell(group, instance, slot)];
    stack_[top] = point_[j];
    if (group.assigns && slot == 0) arb_zero(stack_[top]);
    shadows_[top] = {request_.point[j], j < batch_.size()};
  }

  void load_constant(size_t top, double value) {
    set_constant(stack_[top], value);
    shadows_[top] = {value};
  }

  // Among known values, doubles decide a condition and the end of a domain, as they do elsewhere.
  void operate(size_t top, Node node, const Form& form) {
    const auto balls = std::span(stack_).subspan(top, node.operands());
    node.op == Op::Table ? enclose_table(result_, *form.tables, balls, request_.precision)
                         : enclose(result_, node, balls, request_.precision);
    const auto operands = std::span(shadows_).subspan(top, node.operands());
    Shadow y{.moves = std::ranges::any_of(operands, &Shadow::moves)};
    if (!y.moves) {
      y.value =
          apply(node.op, operands[0].value, operands.size() > 1 ? operands[1].value : node.argument,
                operands.back().value);
      if (node.op == Op::Sum) {
        y.value = 0;
        for (const Shadow& term : operands) y.value += term.value;
      }
      if (node.op == Op::Table)
        y.value = form.tables->look_up(operands[0].value, operands[1].value, operands[2].value);
      if (is_stepped(node.op) || !result_.is_finite()) arb_set_d(result_, y.value);
    }
    arb_swap(stack_[top], result_);
    shadows_[top] = y;
  }

  const Ball& call(const Form& form, const Group& group, Index instance) {
    std::vector<double> slots;
    for (Index slot = 0; slot < form.variable_slots; ++slot) {
      load_variable(0, group, instance, slot);
      slots.push_back(stack_[0].midpoint());
    }
    const bool is_defined = std::ranges::all_of(slots, [](double x) { return std::isfinite(x); });
    for (Index slot = 0; slot < form.constant_slots; ++slot)
      slots.push_back(group.constants[cell(group, instance, slot)]);
    arb_set_d(stack_[0], is_defined ? form.callback->evaluate(slots, {}, nullptr) : not_a_number);
    return stack_[0];
  }

  const Batch& batch_;
  const Request& request_;
  std::vector<Ball> point_, stack_;
  std::vector<Shadow> shadows_;
  Ball result_;
};

// A callback's result may change by itself, and a row without unknowns costs little.
bool may_have_changed(const Batch& batch, const Group& group, Index instance, const Flags& moved) {
  bool has_unknowns = false;
  for (size_t k = instance; k < group.variables.size(); k += group.rows.size()) {
    if (group.variables[k] >= batch.size()) continue;
    if (moved[group.variables[k]] != 0) return true;
    has_unknowns = true;
  }
  return !has_unknowns || batch.system->forms[group.form].callback;
}

// FLINT keeps constants such as ln 2 for each thread, until it is told to free them.
void free_caches_with_thread() {
  struct Caches {
    ~Caches() { flint_cleanup(); }
  };
  [[maybe_unused]] thread_local const Caches caches;
}

}  // namespace
}  // namespace qrcuda::balls

using qrcuda::Group;
using qrcuda::Index;

void qrcuda_update_rows(const qrcuda::Batch* batch, const qrcuda::balls::Request* request,
                        qrcuda::Flags* moved, qrcuda::balls::Enclosure* rows) {
  qrcuda::balls::free_caches_with_thread();
  qrcuda::balls::BallRows block(*batch, *request);
  block.each_row([&](const Group& group, Index k) {
    if (!qrcuda::balls::may_have_changed(*batch, group, k, *moved)) return;
    if (group.assigns) {
      (*moved)[group.rows[k]] = 1;
    } else {
      rows[group.rows[k]] = qrcuda::balls::enclosure_of(block.evaluate(group, k));
    }
  });
}

void qrcuda_sharpen_slopes(const qrcuda::Batch* batch, const qrcuda::balls::Request* request,
                           const qrcuda::Flags* rows, double* jacobian) {
  qrcuda::balls::BallRows block(*batch, *request);
  block.each_row([&](const Group& group, Index k) {
    if ((*rows)[group.rows[k]] != 0 && !batch->system->forms[group.form].callback)
      block.find_slopes(group, k, jacobian);
  });
}
