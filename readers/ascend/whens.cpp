#include "readers/ascend/whens.hpp"

#include "readers/ascend/body_walk.hpp"
#include "readers/ascend/naming.hpp"

namespace qrcuda::ascend {
namespace {

using Kind = Statement::Kind;

void use(Instance& instance, std::vector<Instance*>& used) {
  if (instance.kind == Instance::Kind::Array) {
    for (size_t k = 0; k < instance.size; ++k) use(*instance.child(k), used);
  } else {
    instance.is_conditional = true;
    used.push_back(&instance);
  }
}

}  // namespace

Whens::Whens(Library& library, Instances& instances, Instance& root)
    : instances_(instances), root_(root) {
  Evaluator evaluator(library);
  try {
    instances.for_each(root, [&](Instance& model) {
      if (model.kind != Instance::Kind::Model) return;
      evaluator.model = &model;
      for_each_statement(evaluator, Statement::bit(Kind::When),
                         [&](const Statement& statement) { add(evaluator, statement); });
    });
  } catch (const Error& error) {
    throw in_instance(error, library.pool, root, *evaluator.model);
  }
}

Instance& Whens::add(Evaluator& evaluator, const Statement& statement) {
  const auto find = [&](const Name& name, std::vector<Ref>& refs) {
    if (!evaluator.collect(name, refs)) evaluator.fail_blocked();
  };
  When when{&statement};
  for (const Expr& selector : statement.expressions) {
    const size_t before = when.selectors.size();
    find(selector.name, when.selectors);
    if (when.selectors.size() != before + 1 || when.selectors.back().instance->values == nullptr) {
      throw Error(selector.position, "a selector is one boolean, integer or symbol");
    }
  }
  for (const Case& branch : statement.cases) {
    std::vector<Ref> refs;
    for_each_statement(evaluator, branch.body,
                       Statement::bit(Kind::Use) | Statement::bit(Kind::When),
                       [&](const Statement& inner) {
                         if (inner.kind == Kind::When) {
                           return refs.push_back({&add(evaluator, inner)});
                         }
                         for (const Name& name : inner.names) find(name, refs);
                       });
    when.used.emplace_back();
    for (const Ref ref : refs) use(*ref.instance, when.used.back());
  }
  std::vector<Ref> label;
  find(statement.names[0], label);
  label[0].instance->number = static_cast<Index>(whens_.size());
  whens_.push_back(std::move(when));
  return *label[0].instance;
}

void Whens::for_each_active_relation(FunctionRef<void(Instance&)> action) const {
  instances_.begin_traversal();
  activate(root_, action);
}

void Whens::activate(Instance& instance, FunctionRef<void(Instance&)> action) const {
  if (!instances_.is_new(instance)) return;
  if (instance.kind == Instance::Kind::Relation) action(instance);
  for (size_t k = 0; instance.has_children() && k < instance.size; ++k) {
    Instance* child = instance.child(k);
    if (child != nullptr && !child->is_conditional) activate(*child, action);
  }
  if (instance.kind != Instance::Kind::When) return;
  const When& when = whens_[instance.number];
  std::vector<Value> selectors;
  selectors.reserve(when.selectors.size());
  for (const Ref ref : when.selectors) selectors.push_back(ref.value());
  for (size_t k = 0; k < when.used.size(); ++k) {
    if (!Evaluator::matches(when.statement->cases[k], selectors)) continue;
    for (Instance* used : when.used[k]) activate(*used, action);
    return;
  }
}

}  // namespace qrcuda::ascend
