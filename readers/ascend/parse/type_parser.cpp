#include "readers/ascend/parse/type_parser.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "readers/ascend/compile/arithmetic.hpp"
#include "readers/ascend/compile/evaluator.hpp"

namespace qrcuda::ascend {
namespace {

// end = 'END' name ';'
void parse_end(Tokens& tokens, Library& library, StatementParser& statements,
               std::string_view name) {
  if (!tokens.accept("END")) tokens.fail_expected(fmt::format("END {}", name));
  const Position position = tokens.position();
  if (tokens.at(";") || tokens.take().text != name) {
    library.warn(position, fmt::format("expected END {}", name));
  }
  statements.end_statement();
}

// Or else the END that is next closes the whole type.
bool at_end_of_method(const Tokens& tokens, Symbol method, Symbol type) {
  const bool closes_type = type != nullptr && type != method && tokens.at_word(*type, 1) &&
                           !tokens.at("END", 3) && !tokens.at("METHOD", 3);
  return !tokens.at("METHOD") && !(tokens.at("END") && closes_type);
}

class TypeParser {
 public:
  TypeParser(Tokens& tokens, Library& library, Type& type, Mistakes& mistakes)
      : tokens_(tokens),
        library_(library),
        type_(type),
        mistakes_(mistakes),
        expressions_(tokens, library.pool),
        statements_(tokens, library, type.name, &mistakes) {}

  // model = parameters? ('WHERE' '(' ... ')')? ('REFINES' type bindings?)? ';' body
  void model() {
    for (const Statement& group : statements_.bracketed(Context::Parameters)) {
      for (const Name& name : group.names) {
        type_.parameters.push_back(group);
        type_.parameters.back().names = {name};
      }
    }
    if (tokens_.accept("WHERE")) type_.conditions = statements_.bracketed(Context::Where);
    if (tokens_.at("REFINES")) inherit();
    Statements bindings = statements_.bracketed(Context::Body);
    for (const Statement& parameter : type_.parameters) {
      const NamePart& name = parameter.names[0][0];
      if (type_.parent == nullptr || !type_.parent->has_parameter(name.id)) add_slot(name);
      if (parameter.kind == Statement::Kind::WillBe)
        type_.borrowed_slots.insert(type_.slot_of(name.id));
    }
    statements_.end_statement();
    Statements own = body();
    declare_all(own);
    if (type_.parent != nullptr) absorb_parameters(bindings);
    for (Statements* part : {&bindings, &own}) {
      std::ranges::move(*part, std::back_inserter(type_.body));
    }
  }

  // atom = 'REFINES' type dimension? ('DEFAULT' value)? ';' body
  void atom() {
    if (type_.kind == Type::Kind::Atom) {
      inherit();
      dimension();
      if (tokens_.accept("DEFAULT")) set_default(0, expressions_.expression());
    } else {
      type_.slot_names = {nullptr};
      type_.slot_kinds = {Value::Kind::Undefined};
      type_.defaults = {{}};
    }
    tokens_.accept(";");
    const Statements statements = body();
    for (const Statement& statement : statements) {
      if (statement.kind == Statement::Kind::IsA) add_attributes(statement);
    }
    for (const Statement& statement : statements) {
      if (statement.kind != Statement::Kind::IsA) set_attribute(statement);
    }
    if (*type_.name == "solver_var") find_solver_slots();
  }

  // constant = 'REFINES' type dimension? (':==' value)? note? ';'
  void constant() {
    inherit();
    dimension();
    if (tokens_.accept(":==")) set_default(0, expressions_.expression());
    tokens_.accept(Token::Kind::Text);
    tokens_.expect(";");
  }

 private:
  // body = statements ('METHODS' methods)? end
  Statements body() {
    Statements list = statements_.statements(Context::Body);
    if (tokens_.at("METHOD"))
      mistakes_.add(Error(tokens_.position(), "write METHODS before the first METHOD"));
    if (tokens_.accept("METHODS") || tokens_.at("METHOD"))
      type_.methods = parse_methods(tokens_, library_, type_.name, mistakes_);
    parse_end(tokens_, library_, statements_, *type_.name);
    return list;
  }

  void inherit() {
    tokens_.expect("REFINES");
    const Position position = tokens_.position();
    const Type& parent = library_.require(expressions_.identifier("a type"), position);
    if (parent.kind != type_.kind) {
      throw Error(position, fmt::format("{} is another kind of type", *parent.name));
    }
    if (parent.generation == most_nesting) {
      throw Error(position, fmt::format("types refine each other over {} deep", most_nesting));
    }
    type_.parent = &parent;
    type_.generation = parent.generation + 1;
    type_.is_universal = type_.is_universal || parent.is_universal;
    type_.slot_names = parent.slot_names;
    type_.slots = parent.slots;
    type_.borrowed_slots = parent.borrowed_slots;
    type_.slot_kinds = parent.slot_kinds;
    type_.defaults = parent.defaults;
    type_.solver_slots = parent.solver_slots;
  }

  // A parent's parameter that is not restated becomes an ordinary constant of the body.
  void absorb_parameters(const Statements& bindings) {
    for (const Statement& parameter : type_.parent->parameters) {
      const Symbol id = parameter.names[0][0].id;
      if (type_.has_parameter(id)) continue;
      if (parameter.kind != Statement::Kind::IsA || bindings.empty()) {
        throw Error(type_.position, fmt::format("{} must restate or bind the parameter {} of {}",
                                                *type_.name, *id, *type_.parent->name));
      }
      type_.body.push_back(parameter);
    }
  }

  int add_slot(const NamePart& name) {
    const auto slot = static_cast<int>(type_.slot_names.size());
    if (!type_.slots.emplace(name.id, slot).second) {
      mistakes_.add(
          Error(name.position, fmt::format("{} is declared twice in {}", *name.id, *type_.name)));
    }
    type_.slot_names.push_back(name.id);
    return slot;
  }

  void declare_all(const Statements& statements) {
    for (const Statement& statement : statements) {
      for_each_declared(statement, [&](const Name& name, Statement::Kind kind) {
        if (std::ranges::count(name, nullptr, &NamePart::id) + 1 != std::ssize(name)) {
          throw Error(name[0].position, "a new name cannot have a dot in it");
        }
        const int slot = add_slot(name[0]);
        if (kind == Statement::Kind::Aliases || kind == Statement::Kind::ArrayAlias)
          type_.borrowed_slots.insert(slot);
      });
    }
  }

  void dimension() {
    const Position position = tokens_.position();
    Dimension stated = dimensionless;
    if (tokens_.accept("DIMENSION")) {
      std::string text;
      while (!tokens_.at_end() && !tokens_.at(";") && !tokens_.at("DEFAULT") &&
             !tokens_.at(":==") && tokens_.peek().kind != Token::Kind::Text) {
        text += tokens_.take().text;
      }
      stated = library_.pool.units.parse_dimension(text, position);
    } else if (!tokens_.accept("DIMENSIONLESS")) {
      return;
    }
    if (!Units::agree(stated, type_.defaults[0].dimension)) {
      throw Error(position, fmt::format("{} has another dimension", *type_.parent->name));
    }
    if (stated != any_dimension) type_.defaults[0].dimension = stated;
  }

  void add_attributes(const Statement& statement) {
    for (const Name& name : statement.names) {
      if (name.size() > 1 || statement.type->parent != nullptr ||
          statement.type->kind == Type::Kind::Model) {
        throw Error(statement.position,
                    "an attribute is a single real, integer, boolean, symbol or set");
      }
      add_slot(name[0]);
      type_.slot_kinds.push_back(statement.type->slot_kinds[0]);
      type_.defaults.push_back(statement.type->defaults[0]);
    }
  }

  void set_attribute(const Statement& statement) {
    const bool assigns =
        statement.kind == Statement::Kind::Assign || statement.kind == Statement::Kind::SetConstant;
    const int slot = assigns ? type_.slot_of(statement.names[0][0].id) : -1;
    if (slot < 0) throw Error(statement.position, "expected an assignment to an attribute");
    type_.defaults[slot].dimension = any_dimension;
    set_default(slot, statement.expressions[0]);
  }

  void set_default(int slot, const Expr& expression) {
    Value value = Evaluator(library_).value(expression);
    if (const OffsetScale* scale = library_.pool.units[value.unit].scale) {
      throw Error(expression.position,
                  fmt::format("a type's own values are absolute; write {}", scale->step));
    }
    // The value of an atom has the atom's dimension, whether or not it is written with units.
    if (slot == 0 && type_.slot_kinds[0] == Value::Kind::Real && value.is_number() &&
        value.unit == 0 && type_.defaults[0].dimension != any_dimension) {
      value = Value::of_real(real_of(value, expression.position), any_dimension);
    }
    type_.defaults[slot] = converted(library_.pool, value, type_.slot_kinds[slot],
                                     type_.defaults[slot], expression.position);
  }

  void find_solver_slots() {
    const auto slot = [&](std::string_view name) {
      const int found = type_.slot_of(library_.pool.symbol(name));
      if (found < 0) {
        throw Error(type_.position, fmt::format("solver_var needs the attribute {}", name));
      }
      return found;
    };
    type_.solver_slots = {slot("lower_bound"), slot("upper_bound"), slot("nominal"), slot("fixed")};
  }

  Tokens& tokens_;
  Library& library_;
  Type& type_;
  Mistakes& mistakes_;
  ExpressionParser expressions_;
  StatementParser statements_;
};

}  // namespace

void parse_type(Tokens& tokens, Library& library, Type& type) {
  Mistakes mistakes;
  TypeParser parser(tokens, library, type, mistakes);
  try {
    switch (type.kind) {
      case Type::Kind::Model: parser.model(); break;
      case Type::Kind::Constant: parser.constant(); break;
      default: parser.atom();
    }
  } catch (const Error& error) {
    // After other mistakes, this is most likely their echo.
    if (mistakes.count() == 0 || error.is_final) throw;
  }
  mistakes.throw_if_any();
}

// method = 'METHOD' name note? ';' statements end
Methods parse_methods(Tokens& tokens, Library& library, Symbol type, Mistakes& mistakes) {
  Methods methods;
  while (tokens.accept("METHOD")) {
    const Position position = tokens.position();
    const Symbol name =
        library.pool.symbol(tokens.expect(Token::Kind::Identifier, "a method's name"));
    tokens.accept(Token::Kind::Text);
    StatementParser parser(tokens, library, name, &mistakes);
    parser.end_statement();
    const size_t mistakes_before = mistakes.count();
    Statements body = parser.statements(Context::Method);
    if (!methods.emplace(name, std::move(body)).second) {
      library.warn(position,
                   fmt::format("the method {} is defined twice; the first counts", *name));
    }
    if (at_end_of_method(tokens, name, type)) {
      parse_end(tokens, library, parser, *name);
    } else if (mistakes.count() == mistakes_before) {
      mistakes.add(Error(position, fmt::format("this method has no END {}", *name)));
    }
  }
  return methods;
}

}  // namespace qrcuda::ascend
