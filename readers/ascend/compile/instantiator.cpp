#include "readers/ascend/compile/instantiator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "readers/ascend/compile/declarations.hpp"
#include "readers/ascend/compile/faults.hpp"
#include "readers/ascend/compile/requirements.hpp"

namespace qrcuda::ascend {
namespace {

class Instantiator {
 public:
  Instantiator(Library& library, Instances& instances, std::span<const Given> given)
      : instances_(instances),
        evaluator_(library),
        given_(library, given),
        declarations_(evaluator_, instances, given_,
                      [this](Instance& model, const Type* before) { build(model, before); }) {}

  Instance& run(const Type& type) {
    Instance* root = instances_.make(type);
    given_.begin(*root);
    faults_.emplace(evaluator_, *root);
    faults_->gather([&] {
      declare_parameters(*root);
      build(*root, nullptr);
      do {
        given_.give({});
        settle(0);
      } while (declarations_.settle_alike());
      if (faults_->has_any()) return;  // What still waits may wait for what has failed.
      given_.finish();
      report_leftovers();
    });
    return *root->self();
  }

 private:
  struct Task {
    Instance* model;
    const Statement* statement;
    std::vector<Evaluator::Binding> bindings;
  };

  // The outermost loop at work in a model, until its size has been checked.
  struct Nest {
    const Statement* loop = nullptr;
    Instance* model = nullptr;
    double relations_before = 0;
  };

  // The whole has no model around it to pass it arguments.
  void declare_parameters(Instance& root) {
    evaluator_.model = &root;
    parameters_ = root.type->parameters;
    for (Statement& parameter : parameters_) {
      parameter.kind = Statement::Kind::IsA;
      attempt(parameter);
      const Name& name = parameter.names[0];
      if (name.size() > 1 || faults_->has_any() ||
          root.child(root.type->slot_of(name[0]))->values[0].is_defined())
        continue;
      throw Error(name[0].position,
                  fmt::format("the parameter {0} needs a value; give it one with --set {0}=VALUE, "
                              "or make this model a part of another",
                              spell(name)));
    }
  }

  // A refinement that binds parameters has vouched for its own values, but not for the user's.
  void attempt_inherited_conditions(const Type& type) {
    for (const Type* parent = type.parent; parent != nullptr; parent = parent->parent) {
      for (const Statement& condition : parent->conditions) {
        if (condition.kind == Statement::Kind::Require) attempt(condition);
      }
    }
  }

  // Settling each model's own statements at once leaves few for the passes over the whole tree.
  void build(Instance& model, const Type* before) {
    Instance* const outer_model = std::exchange(evaluator_.model, &model);
    std::vector<Evaluator::Binding> outer_bindings = std::exchange(evaluator_.bindings, {});
    const size_t first = waiting_.size();
    const double relations_before = relations_;
    const Type& type = *model.type;
    const Deeper level(parts_, most_nesting, "parts are nested", type.position);
    for (const Statement& parameter : type.parameters) {
      if (parameter.kind == Statement::Kind::WillBe) attempt(parameter);
    }
    attempt_all(type.conditions);
    attempt_bodies(&type, before);
    if (given_.has_given()) attempt_inherited_conditions(type);
    settle(first);
    if (before == nullptr && type.parameters.empty()) {
      relations_of_.try_emplace(&type, relations_ - relations_before);
    }
    evaluator_.model = outer_model;
    evaluator_.bindings = std::move(outer_bindings);
  }

  void attempt_bodies(const Type* type, const Type* done) {
    if (type == done) return;
    attempt_bodies(type->parent, done);
    attempt_all(type->body);
  }

  void attempt_all(const Statements& statements) {
    for (const Statement& statement : statements) attempt(statement);
  }

  bool attempt(const Statement& statement) {
    const Deeper level(levels_, most_levels, "parts and statements are nested", statement.position);
    evaluator_.library.budget.take_turns(1, statement.position);
    bool is_done = true;
    faults_->attempt(statement, [&] { is_done = execute(statement, false); });
    if (is_done) return true;
    waiting_.push_back({evaluator_.model, &statement, evaluator_.bindings});
    return false;
  }

  // Statements that are written in the reverse of their order would take a pass each.
  void settle(size_t first) {
    constexpr int passes_each_way = 16;
    for (int pass = 1; retry(first); ++pass) {
      if (pass % passes_each_way == 0) std::reverse(waiting_.begin() + first, waiting_.end());
    }
  }

  // Returns whether any of the tasks from `first` on could run.
  bool retry(size_t first) {
    if (waiting_.size() == first) return false;
    std::vector<Task> tasks(std::make_move_iterator(waiting_.begin() + first),
                            std::make_move_iterator(waiting_.end()));
    waiting_.resize(first);
    bool moved = false;
    for (Task& task : tasks) {
      // The model that it was merged into has the same statement.
      if (task.model->merged_into != nullptr) continue;
      evaluator_.model = task.model;
      evaluator_.bindings = std::move(task.bindings);
      moved = attempt(*task.statement) || moved;
    }
    return moved;
  }

  bool execute(const Statement& statement, bool is_final) {
    switch (statement.kind) {
      case Statement::Kind::For: return loop(statement);
      case Statement::Kind::Select: return select(statement);
      case Statement::Kind::Assign:
      case Statement::Kind::Use: return true;
      case Statement::Kind::Ignored: evaluator_.library.ignore(statement); return true;
      case Statement::Kind::WillBe:
      case Statement::Kind::Require:
      case Statement::Kind::WillBeSame:
      case Statement::Kind::WillDiffer: return check_requirement(evaluator_, statement, is_final);
      default: break;
    }
    if (!declarations_.run(statement)) return false;
    if (statement.kind == Statement::Kind::Relation) ++relations_;
    for (const Case& branch : statement.cases) attempt_all(branch.body);  // WHENs within a WHEN.
    return true;
  }

  bool loop(const Statement& statement) {
    if ((statement.kinds_within &
         ~(Statement::bit(Statement::Kind::For) | Statement::bit(Statement::Kind::Use))) == 0) {
      return true;
    }
    const Value set = evaluator_.try_set(statement.expressions[0]);
    if (!set.is_defined()) return false;
    if (set.set().members.empty()) declarations_.declare_absent(statement, Instance::Kind::Array);
    const bool is_outermost = evaluator_.bindings.empty();
    const Nest around =
        is_outermost ? std::exchange(nest_, {&statement, evaluator_.model, relations_}) : Nest{};
    evaluator_.each_member(statement.word, set.set(), false, statement.position, [&] {
      attempt_all(statement.body);
      check_size_of_nest();
      return true;
    });
    if (is_outermost) nest_ = around;
    return true;
  }

  // Only a nest that proves to be large is worth counting, and by then its parts are known.
  void check_size_of_nest() {
    constexpr double many_relations = 1e5;
    if (nest_.loop == nullptr || relations_ - nest_.relations_before < many_relations) return;
    const Nest nest = std::exchange(nest_, {});
    Instance* const model = std::exchange(evaluator_.model, nest.model);
    std::vector<Evaluator::Binding> bindings = std::exchange(evaluator_.bindings, {});
    double to_come = nest.relations_before - relations_;
    count_relations(*nest.loop, to_come, nest.loop->position);
    evaluator_.model = model;
    evaluator_.bindings = std::move(bindings);
  }

  // Adds as many relations as a loop is sure to make, so that one with too many is refused unbuilt.
  void count_relations(const Statement& loop, double& count, Position outermost) {
    const Value set = evaluator_.try_set(loop.expressions[0]);
    if (!set.is_defined()) return;
    for (const Statement& inner : loop.body) {
      if (inner.kind != Statement::Kind::For) {
        count += double(set.set().members.size()) * relations_in(inner);
        continue;
      }
      evaluator_.each_member(loop.word, set.set(), false, loop.position, [&] {
        count_relations(inner, count, outermost);
        return true;
      });
    }
    evaluator_.library.budget.require_room(count, outermost);
  }

  double relations_in(const Statement& statement) const {
    if (statement.kind != Statement::Kind::IsA) {
      return statement.kind == Statement::Kind::Relation ? 1 : 0;
    }
    const auto known = relations_of_.find(statement.type);
    return known == relations_of_.end() || statement.type->is_universal ? 0 : known->second;
  }

  bool select(const Statement& statement) {
    bool known = true;
    const Case* chosen = evaluator_.choose_case(statement, known);
    if (!known) return false;
    for (const Case& branch : statement.cases) {
      if (&branch == chosen) continue;
      for (const Statement& inner : branch.body) {
        declarations_.declare_absent(inner, Instance::Kind::Dummy);
      }
    }
    if (chosen != nullptr) attempt_all(chosen->body);
    return true;
  }

  Evaluator::Lack enter_and_retry(const Task& task) {
    evaluator_.model = task.model;
    evaluator_.bindings = task.bindings;
    evaluator_.forget_lack();
    execute(*task.statement, false);
    return evaluator_.lack();
  }

  // Most statements that never ran only wait for another, so the likeliest cause is reported.
  // A constant that gets no value is harmless by itself.
  void report_leftovers() {
    const std::vector<Task> tasks = std::move(waiting_);
    if (tasks.empty()) return;
    const Task& cause = *std::ranges::min_element(
        tasks, {}, [&](const Task& task) { return enter_and_retry(task); });
    const bool is_harmless = enter_and_retry(cause) == Evaluator::Lack::Value &&
                             std::ranges::all_of(tasks, [](const Task& task) {
                               return task.statement->kind == Statement::Kind::SetConstant;
                             });
    if (is_harmless) return;
    for (const Task& task : tasks) {
      if (enter_and_retry(task) != Evaluator::Lack::Part && &task != &cause) continue;
      faults_->attempt(*task.statement, [&] {
        execute(*task.statement, true);
        evaluator_.fail_blocked();
      });
    }
  }

  Instances& instances_;
  Evaluator evaluator_;
  GivenConstants given_;
  Declarations declarations_;
  std::optional<Faults> faults_;
  Statements parameters_;
  std::vector<Task> waiting_;
  int parts_ = 0, levels_ = 0;
  Nest nest_;
  double relations_ = 0;
  std::unordered_map<const Type*, double> relations_of_;  // Those that every such part has.
};

}  // namespace

Instance& instantiate(Library& library, Instances& instances, const Type& type,
                      std::span<const Given> given) {
  const Budget unspent = library.budget;
  const auto build = [&](std::span<const Given> values) -> Instance& {
    library.budget = unspent;
    return Instantiator(library, instances, values).run(type);
  };
  std::vector<Given> renamed;
  try {
    return build(given);
  } catch (const InputError&) {
    // A name may have come too late. The model as its file has it shows what that stands for.
    std::vector<Given> parameters;
    std::ranges::copy_if(given, std::back_inserter(parameters), [&](const Given& one) {
      return type.has_parameter(library.pool.symbol(one.name.substr(0, one.name.find('['))));
    });
    try {
      if (parameters.size() < given.size())
        renamed = by_declared_names(library, build(parameters), given);
    } catch (const InputError&) {
      renamed.clear();
    }
    if (renamed.empty()) throw;
  }
  return build(renamed);
}

}  // namespace qrcuda::ascend
