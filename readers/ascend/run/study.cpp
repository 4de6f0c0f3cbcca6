#include "readers/ascend/run/study.hpp"

#include <fmt/core.h>

#include "readers/ascend/compile/arithmetic.hpp"
#include "readers/ascend/compile/naming.hpp"

namespace qrcuda::ascend {
namespace {

std::string for_shell(const std::string& word) {
  return word.find_first_of(" '[{(*&") == std::string::npos ? word : '"' + word + '"';
}

std::vector<Ref> numbers_named(Evaluator& evaluator, const Name& name) {
  std::vector<Ref> refs;
  if (!evaluator.collect(name, refs)) evaluator.fail_blocked();
  for (const Ref ref : refs) {
    if (ref.instance->kind != Instance::Kind::Atom || ref.slot != 0)
      throw Error(name[0].position, spell(name) + " is not a variable");
  }
  return refs;
}

// "FROM:TO:COUNT", perhaps with ":log".
std::string range_of(Evaluator& evaluator, const Statement& study, Ref varied) {
  Pool& pool = evaluator.library.pool;
  const auto real = [&](size_t k, Value like) {
    const Expr& expr = study.expressions[k];
    like.unit = 0;
    return converted(pool, evaluator.value(expr), Value::Kind::Real, like, expr.position);
  };
  const std::string& mode = *study.word;
  const bool is_log = mode == "LOG" || mode == "RATIO",
             is_counted = mode == "LOG" || mode == "STEPS";
  const Value from = real(0, varied.value());
  Value to = real(1, varied.value());
  const double step = real(2, mode == "STEP" ? varied.value() : Value{}).number();
  if (is_log && !(from.number() > 0 && to.number() > 0))
    throw Error(study.expressions[0].position, "both ends of a logarithmic study must be positive");
  const double steps = is_counted ? step
                       : is_log   ? std::log(to.number() / from.number()) / std::log(step)
                                  : (to.number() - from.number()) / step;
  const double whole = std::floor(steps + 1e-9);
  if (!(steps > 0 && steps < 1e15) || (is_counted && whole != steps)) {
    throw Error(study.expressions[2].position, is_counted ? "STEPS takes a whole number above 0"
                                                          : "this does not lead from FROM to TO");
  }
  if (!is_counted)
    to.bits = Value::of_real(is_log ? from.number() * std::pow(step, whole)
                                    : from.number() + step * whole)
                  .bits;
  return fmt::format("{}:{}:{}{}", pool.spell(from), pool.spell(to), whole + 1,
                     is_log ? ":log" : "");
}

}  // namespace

std::string note_on_study(Evaluator& evaluator, Instance& root, const Statement& study) {
  const Library& library = evaluator.library;
  const Naming naming(library.pool, root);
  std::string command =
      fmt::format("qrcuda {} {} --model {}", study.sources.empty() ? "solve" : "sweep",
                  for_shell(library.files.front().string()), *root.type->name);
  const Instance* varied = nullptr;
  for (const Name& name : study.sources) {
    const std::vector<Ref> refs = numbers_named(evaluator, name);
    if (refs.size() != 1) throw Error(name[0].position, "VARY takes one variable");
    varied = refs[0].instance;
    command +=
        " --vary " + for_shell(naming.of(*varied) + '=' + range_of(evaluator, study, refs[0]));
  }
  for (const Name& name : study.names) {
    for (const Ref ref : numbers_named(evaluator, name)) {
      if (ref.instance != varied) command += " --print " + for_shell(naming.of(*ref.instance));
    }
  }
  if (study.file != nullptr)
    command +=
        " --output " + for_shell(std::filesystem::path(*study.file).replace_extension("csv"));
  if (study.method == nullptr) return "STUDY is not run; this does the same: " + command;
  library.require_method(*evaluator.model->type, study.method, study.position);
  return fmt::format("STUDY is not run; this does the same, but without {} before each point: {}",
                     *study.method, command);
}

}  // namespace qrcuda::ascend
