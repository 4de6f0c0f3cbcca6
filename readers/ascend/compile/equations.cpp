#include "readers/ascend/compile/equations.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/system/builder.hpp"
#include "readers/ascend/compile/body_walk.hpp"
#include "readers/ascend/compile/naming.hpp"
#include "readers/ascend/compile/residual_writer.hpp"

namespace qrcuda::ascend {
namespace {

constexpr std::uint64_t relation_kinds = Statement::bit(Statement::Kind::Relation) |
                                         Statement::bit(Statement::Kind::Condition) |
                                         Statement::bit(Statement::Kind::Objective);

// The relations of one signature. Instances are given by steps from the model: place 0 is the
// model, and place k + 1 is a child of an earlier place.
struct Plan {
  struct Step {
    Index from;
    std::uint32_t position;
  };
  struct Relation {
    const Statement* statement;
    Index label;
    Pattern pattern;  // Its placeholders are places.
    const std::string* dimension_fault = nullptr;
    Expression objective;  // Likewise.
  };

  std::vector<Step> steps;
  std::vector<Relation> relations;
};

std::vector<Index> variables_of(const Expression& expression) {
  std::vector<Index> variables;
  for (const Node& node : expression.nodes()) {
    if (node.op == Op::Variable) variables.push_back(node.argument);
  }
  return variables;
}

Expression bound(const Expression& expression, std::span<const Index> numbers) {
  Expression result;
  for (Node node : expression.nodes()) {
    if (node.op == Op::Variable) node.argument = numbers[node.argument];
    result.copy(node, expression);
  }
  return result;
}

// Numbers models and arrays by all that equations can depend on. Parts must come first.
class Signatures {
 public:
  void assign(Instance& instance) {
    words_.assign(1, instance.kind == Instance::Kind::Model
                         ? std::bit_cast<std::int64_t>(instance.type)
                         : std::int64_t(instance.subscript_kind));
    if (instance.kind == Instance::Kind::Array) {
      words_.insert(words_.end(), instance.keys, instance.keys + instance.size);
    }
    for (size_t k = 0; k < instance.size; ++k) add(instance.child(k));
    const std::string_view bytes(reinterpret_cast<const char*>(words_.data()), 8 * words_.size());
    instance.number = numbers_.try_emplace(pool_.symbol(bytes), static_cast<Index>(numbers_.size()))
                          .first->second;
  }

 private:
  void add(const Instance* child) {
    if (child == nullptr) return words_.push_back(-1);
    words_.push_back(child->has_children() ? child->number : -2 - std::int64_t(child->kind));
    if (child->values == nullptr) return;
    const Value value = child->values[0];
    words_.push_back(std::int64_t(child->type->slot_kinds[0]) << 40 |
                     std::int64_t(value.kind) << 32 | value.dimension);
    if (child->kind == Instance::Kind::Constant) words_.push_back(value.bits);
  }

  std::vector<std::int64_t> words_;
  Pool pool_;
  std::unordered_map<Symbol, Index> numbers_;
};

class Compiler {
 public:
  Compiler(Library& library, Instances& instances, Instance& root)
      : evaluator_(library), root_(root), builder_(number_instances(instances)) {}

  Equations run() && {
    std::unordered_map<Index, Plan> plans;
    std::unordered_map<Index, Index> counts;
    for (const Instance* model : result_.models) ++counts[model->number];
    try {
      for (Instance* model : result_.models) {
        evaluator_.model = model;
        if (counts[model->number] == 1) {
          compile_alone();
          continue;
        }
        const auto [entry, is_new] = plans.try_emplace(model->number);
        if (is_new) entry->second = make_plan();
        apply(entry->second, *model);
      }
    } catch (const Error& error) {
      throw in_instance(error, evaluator_.library.pool, root_, *evaluator_.model);
    }
    result_.system = std::move(builder_).finish();
    return std::move(result_);
  }

 private:
  // Returns the number of variables.
  Index number_instances(Instances& instances) {
    Signatures signatures;
    instances.for_each(root_, [&](Instance& instance) {
      if (instance.has_children()) signatures.assign(instance);
      if (instance.kind == Instance::Kind::Model) result_.models.push_back(&instance);
      if (instance.kind == Instance::Kind::Atom &&
          instance.type->slot_kinds[0] == Value::Kind::Real) {
        instance.number = static_cast<Index>(result_.variables.size());
        result_.variables.push_back(&instance);
      }
    });
    return static_cast<Index>(result_.variables.size());
  }

  const std::string* fault_of(const ResidualWriter& writer) {
    const std::string& fault = writer.dimension_fault();
    return fault.empty() ? nullptr : evaluator_.library.pool.symbol(fault);
  }

  // A plan that served once would only cost time and memory, and such a model may be a whole mesh.
  void compile_alone() {
    const auto number_of = [](Instance& atom, const Evaluator::Path&) { return atom.number; };
    for_each_statement(evaluator_, relation_kinds, [&](const Statement& statement) {
      Instance* label = nullptr;
      evaluator_.visit(statement.names[0], [&](Ref ref) { label = ref.instance; });
      const ResidualWriter writer(evaluator_, statement, number_of);
      if (statement.kind == Statement::Kind::Objective)
        return add_objective(writer.residual(), *label, statement);
      record(builder_.add_equation(writer.residual()), *label, statement, fault_of(writer));
    });
  }

  Plan make_plan() {
    Plan plan;
    std::unordered_map<std::uint64_t, Index> places;
    const auto place_of = [&](Instance& /*instance*/, const Evaluator::Path& path) {
      Index place = 0;
      for (const std::uint32_t position : path) {
        const auto [entry, is_new] =
            places.try_emplace(std::uint64_t(place) << 32 | position, Index(plan.steps.size() + 1));
        if (is_new) plan.steps.push_back({place, position});
        place = entry->second;
      }
      return place;
    };
    for_each_statement(evaluator_, relation_kinds, [&](const Statement& statement) {
      Plan::Relation relation{&statement};
      Evaluator::Path path;
      evaluator_.visit(
          statement.names[0], [&](Ref ref) { relation.label = place_of(*ref.instance, path); },
          &path);
      const ResidualWriter writer(evaluator_, statement, place_of);
      if (statement.kind == Statement::Kind::Objective) {
        relation.objective = writer.residual();
      } else {
        relation.pattern = builder_.prepare(writer.residual());
        relation.dimension_fault = fault_of(writer);
      }
      plan.relations.push_back(std::move(relation));
    });
    return plan;
  }

  void apply(const Plan& plan, Instance& model) {
    places_.assign(1, &model);
    numbers_.assign(1, -1);
    for (const Plan::Step& step : plan.steps) {
      places_.push_back(places_[step.from]->child(step.position));
      numbers_.push_back(places_.back()->number);
    }
    for (const Plan::Relation& relation : plan.relations) {
      Instance& label = *places_[relation.label];
      const Statement& statement = *relation.statement;
      if (statement.kind == Statement::Kind::Objective) {
        add_objective(bound(relation.objective, numbers_), label, statement);
        continue;
      }
      record(builder_.add_equation(relation.pattern, numbers_), label, statement,
             relation.dimension_fault);
    }
  }

  void add_objective(const Expression& value, Instance& label, const Statement& statement) {
    result_.objectives.push_back({&label, &statement, builder_.define(value), variables_of(value)});
  }

  void record(Index equation, Instance& label, const Statement& statement,
              const std::string* dimension_fault) {
    if (std::exchange(label.number, equation) >= 0) {
      throw Error(statement.position, "the loop gives this label to two equations");
    }
    result_.sources.push_back({&label, &statement, dimension_fault});
    if (dimension_fault != nullptr) result_.inconsistent.push_back(equation);
    const Operator op = statement.expressions[0].operands[1].joiner;
    if (op == Operator::Unequal) {
      throw Error(statement.position, "qrcuda cannot check a relation with <>");
    }
    if (op == Operator::Less || op == Operator::LessEqual)
      builder_.make_inequality(equation, -infinity, 0);
    if (op >= Operator::Greater) builder_.make_inequality(equation, 0, infinity);
  }

  Evaluator evaluator_;
  Instance& root_;
  Equations result_;
  SystemBuilder builder_;
  std::vector<Instance*> places_;
  std::vector<Index> numbers_;
};

}  // namespace

Equations compile_equations(Library& library, Instances& instances, Instance& root) {
  return Compiler(library, instances, root).run();
}

}  // namespace qrcuda::ascend
