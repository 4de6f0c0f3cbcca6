#include "readers/ascend/equations/equations.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/system/builder.hpp"
#include "readers/ascend/compile/body_walk.hpp"
#include "readers/ascend/compile/faults.hpp"
#include "readers/ascend/equations/formula.hpp"
#include "readers/ascend/equations/residual_writer.hpp"

namespace qrcuda::ascend {
namespace {

constexpr std::uint64_t relation_kinds =
    Statement::bit(Statement::Kind::Relation) | Statement::bit(Statement::Kind::Condition) |
    Statement::bit(Statement::Kind::Objective) | Statement::bit(Statement::Kind::BlackBox);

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
    Residuals residuals;            // Their variables are places.
    std::vector<Pattern> patterns;  // By row; none if the rows have to be bound one by one.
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

// Whether its rows can go into the system as they are written.
bool is_plain(const Statement& statement, const Residuals& residuals) {
  return statement.kind != Statement::Kind::Objective && residuals.calls.empty();
}

// Numbers models and arrays by all that equations can depend on. Parts must come first.
class Signatures {
 public:
  void assign(Instance& instance) {
    words_.assign(1, instance.kind == Instance::Kind::Model
                         ? std::bit_cast<std::int64_t>(instance.type)
                         : std::int64_t(instance.subscript_kind));
    if (instance.kind == Instance::Kind::Array) {
      words_.insert(words_.end(), instance.keys().begin(), instance.keys().end());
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
    if (!child->has_values()) return;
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
  Compiler(Library& library, Instances& instances, Instance& root, const FunctionLookup& functions,
           std::span<const std::string> outputs)
      : evaluator_(library),
        root_(root),
        builder_(number_instances(instances, outputs)),
        writer_(evaluator_, builder_, functions) {}

  Equations run() && {
    std::unordered_map<Index, Plan> plans;
    std::unordered_map<Index, Index> counts;
    for (const Instance* model : result_.models) ++counts[model->number];
    faults_.gather([&] {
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
    });
    for (const Equations::Output& output : result_.outputs) compile_output(output);
    result_.system = std::move(builder_).finish();
    return std::move(result_);
  }

 private:
  // Returns the number of variables.
  Index number_instances(Instances& instances, std::span<const std::string> outputs) {
    const auto add_variable = [&](Instance& atom) {
      atom.number = static_cast<Index>(result_.variables.size());
      result_.variables.push_back(&atom);
    };
    Signatures signatures;
    instances.for_each(root_, [&](Instance& instance) {
      if (instance.has_children()) signatures.assign(instance);
      if (instance.kind == Instance::Kind::Model) result_.models.push_back(&instance);
      if (instance.kind == Instance::Kind::Atom &&
          instance.type->slot_kinds[0] == Value::Kind::Real)
        add_variable(instance);
    });
    for (const std::string& text : outputs) {
      Equations::Output output = make_output(instances, text);
      if (output.statement.expressions[0].kind == Expr::Kind::Reference) continue;
      add_variable(*output.variable);
      result_.outputs.push_back(std::move(output));
    }
    return static_cast<Index>(result_.variables.size());
  }

  Equations::Output make_output(Instances& instances, const std::string& text) {
    Library& library = evaluator_.library;
    const SourceFile& source = library.add_source("--print", text);
    Statement statement{Statement::Kind::Objective, {&source}};
    statement.expressions.push_back(parse_formula(library.pool, source));
    const auto make = [&](std::string_view type) {
      return instances.make(library.require(library.pool.symbol(type), statement.position));
    };
    Instance *variable = make("solver_var"), *relation = make("relation");
    return {text, std::move(statement), variable, relation};
  }

  void compile_output(const Equations::Output& output) {
    evaluator_.model = &root_;
    const Residuals& residuals = write_formula(writer_, output.statement.expressions[0]);
    output.variable->values[0].dimension = residuals.dimension;
    std::vector<Expression> values = bind_rows(residuals, {}, calls_);
    values[0].variable(output.variable->number);
    values[0].apply(Op::Sub);
    add_rows(residuals, 0, *output.relation, output.statement,
             [&](size_t k) { return builder_.add_equation(values[k]); });
  }

  template <class Action>
  void for_each_relation(const Action& action) {
    for_each_statement(evaluator_, relation_kinds, [&](const Statement& statement) {
      faults_.attempt(statement, [&] { action(statement); });
    });
  }

  // A plan that served once would only cost time and memory, and such a model may be a whole mesh.
  void compile_alone() {
    const auto number_of = [](Instance& atom, const Evaluator::Path&) { return atom.number; };
    for_each_relation([&](const Statement& statement) {
      Instance* label = nullptr;
      evaluator_.visit(statement.names[0], [&](Ref ref) { label = ref.instance; });
      const Residuals& residuals = writer_.write_statement(statement, number_of);
      if (!is_plain(statement, residuals)) return bind_and_add(residuals, {}, *label, statement);
      add_rows(residuals, 0, *label, statement,
               [&](size_t k) { return builder_.add_equation(residuals.rows[k].value); });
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
    for_each_relation([&](const Statement& statement) {
      Plan::Relation relation{&statement};
      Evaluator::Path path;
      evaluator_.visit(
          statement.names[0], [&](Ref ref) { relation.label = place_of(*ref.instance, path); },
          &path);
      relation.residuals = writer_.write_statement(statement, place_of);
      if (is_plain(statement, relation.residuals)) {
        for (const Residuals::Row& row : relation.residuals.rows)
          relation.patterns.push_back(builder_.prepare(row.value));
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
      if (relation.patterns.empty()) {
        bind_and_add(relation.residuals, numbers_, label, *relation.statement);
        continue;
      }
      add_rows(relation.residuals, 0, label, *relation.statement,
               [&](size_t k) { return builder_.add_equation(relation.patterns[k], numbers_); });
    }
  }

  void bind_and_add(const Residuals& residuals, std::span<const Index> numbers, Instance& label,
                    const Statement& statement) {
    const std::vector<Expression> values = bind_rows(residuals, numbers, calls_);
    const bool is_objective = statement.kind == Statement::Kind::Objective;
    if (is_objective) {
      result_.objectives.push_back(
          {&label, &statement, builder_.define(values[0]), variables_of(values[0])});
    }
    add_rows(residuals, is_objective ? 1 : 0, label, statement,
             [&](size_t k) { return builder_.add_equation(values[k]); });
  }

  // Those from `first` on. `add` gives one to the system, and returns its number there.
  template <class Add>
  void add_rows(const Residuals& residuals, size_t first, Instance& label,
                const Statement& statement, const Add& add) {
    if (label.number >= 0)
      throw Error(statement.position,
                  "the loop gives this label to two equations; use its index as the subscript");
    for (size_t k = first; k < residuals.rows.size(); ++k) {
      const Residuals::Row& row = residuals.rows[k];
      const Index equation = add(k);
      if (k == first) label.number = equation;
      result_.sources.push_back({&label, &statement, row.prefix, row.is_range});
      if (row.is_range) builder_.make_inequality(equation, row.lower, row.upper);
    }
    if (statement.kind != Statement::Kind::Relation && statement.kind != Statement::Kind::Condition)
      return;
    set_sense(label.number, statement);
    if (residuals.dimension_fault.empty()) return;
    result_.dimension_faults.push_back(evaluator_.library.pool.symbol(residuals.dimension_fault));
    result_.inconsistent.push_back(label.number);
  }

  void set_sense(Index equation, const Statement& statement) {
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
  Faults faults_{evaluator_, root_};
  Equations result_;
  SystemBuilder builder_;
  Calls calls_{builder_};
  ResidualWriter writer_;
  std::vector<Instance*> places_;
  std::vector<Index> numbers_;
};

}  // namespace

Equations compile_equations(Library& library, Instances& instances, Instance& root,
                            const FunctionLookup& functions, std::span<const std::string> outputs) {
  return Compiler(library, instances, root, functions, outputs).run();
}

}  // namespace qrcuda::ascend
