#include "readers/ascend/run/whens.hpp"

#include "readers/ascend/compile/body_walk.hpp"
#include "readers/ascend/compile/naming.hpp"

namespace qrcuda::ascend {
namespace {

void use(Instance& instance, std::vector<Instance*>& used) {
  if (instance.kind == Instance::Kind::Array) {
    for (size_t k = 0; k < instance.size; ++k) use(*instance.child(k), used);
  } else {
    instance.is_conditional = true;
    used.push_back(&instance);
  }
}

}  // namespace

Whens::Whens(Library& library, Instances& instances, std::span<Instance* const> models)
    : instances_(instances), root_(*models.back()) {
  Evaluator evaluator(library);
  try {
    for (Instance* model : models) {
      evaluator.model = model;
      for_each_statement(evaluator, Statement::bit(Statement::Kind::When),
                         [&](const Statement& statement) { add(evaluator, statement); });
    }
  } catch (const Error& error) {
    throw in_instance(error, library.pool, root_, *evaluator.model);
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
    if (when.selectors.size() != before + 1 || !when.selectors.back().instance->has_values()) {
      throw Error(selector.position, "a selector is one boolean, integer or symbol");
    }
  }
  for (const Case& branch : statement.cases) {
    std::vector<Ref> refs;
    for_each_statement(evaluator, branch.body,
                       Statement::bit(Statement::Kind::Use) | Statement::bit(Statement::Kind::When),
                       [&](const Statement& inner) {
                         if (inner.kind == Statement::Kind::When) {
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

// The walk visits all of the model, so it is made only when a WHEN has changed its case.
const std::vector<Instance*>& Whens::active_relations() const {
  std::vector<size_t> cases(whens_.size());
  std::ranges::transform(whens_, cases.begin(), case_of);
  if (cases_ == cases) return active_;
  cases_.reset();
  active_.clear();
  instances_.begin_traversal();
  for (std::vector<Instance*> open{&root_}; !open.empty();) {
    Instance& instance = *open.back();
    open.pop_back();
    if (!instances_.is_new(instance)) continue;
    if (instance.kind == Instance::Kind::Relation) active_.push_back(&instance);
    add_active_parts(instance, open);
  }
  cases_ = std::move(cases);
  return active_;
}

void Whens::add_active_parts(const Instance& instance, std::vector<Instance*>& active) const {
  for (size_t k = instance.has_children() ? instance.size : 0; k-- > 0;) {
    Instance* child = instance.child(k);
    if (child != nullptr && !child->is_conditional && child->kind != Instance::Kind::Atom)
      active.push_back(child);
  }
  if (instance.kind != Instance::Kind::When) return;
  const When& when = whens_[instance.number];
  if (const size_t k = case_of(when); k < when.used.size())
    active.insert(active.end(), when.used[k].begin(), when.used[k].end());
}

size_t Whens::case_of(const When& when) {
  std::vector<Value> selectors;
  selectors.reserve(when.selectors.size());
  for (const Ref ref : when.selectors) selectors.push_back(ref.value());
  size_t k = 0;
  while (k < when.used.size() && !Evaluator::matches(when.statement->cases[k], selectors)) ++k;
  return k;
}

}  // namespace qrcuda::ascend
