#pragma once

#include <string>
#include <vector>

#include "core/system/builder.hpp"
#include "core/system/names.hpp"
#include "core/system/state.hpp"

// Equations written as C++ expressions.
namespace qrcuda::test {

class Term {
 public:
  Term(double constant) : items_{{{Op::Constant}, constant}} {}
  Term(Op op, const std::vector<Term>& operands);
  static Term variable(Index index) { return Term(Node{Op::Variable, index}); }

  Expression expression() const;

 private:
  struct Item {
    Node node;
    double constant = 0;
  };
  explicit Term(Node node) : items_{{node}} {}

  std::vector<Item> items_;
};

inline Term x(Index index) { return Term::variable(index); }
inline Term operator+(const Term& a, const Term& b) { return {Op::Add, {a, b}}; }
inline Term operator-(const Term& a, const Term& b) { return {Op::Sub, {a, b}}; }
inline Term operator*(const Term& a, const Term& b) { return {Op::Mul, {a, b}}; }
inline Term operator/(const Term& a, const Term& b) { return {Op::Div, {a, b}}; }
inline Term operator>(const Term& a, const Term& b) { return {Op::Greater, {a, b}}; }
inline Term pow(const Term& a, const Term& b) { return {Op::Pow, {a, b}}; }
inline Term exp(const Term& a) { return {Op::Exp, {a}}; }
inline Term log(const Term& a) { return {Op::Log, {a}}; }
inline Term sqrt(const Term& a) { return {Op::Sqrt, {a}}; }
inline Term call(Op op, const Term& a) { return {op, {a}}; }
inline Term min(const Term& a, const Term& b) { return {Op::Min, {a, b}}; }
inline Term look_up(Index table, const Term& a, const Term& b = 0) {
  return {Op::Table, {double(table), a, b}};
}
inline Term if_else(const Term& c, const Term& a, const Term& b) { return {Op::Select, {c, a, b}}; }

// Variables are x0, x1... and equations e0, e1...
struct Problem : Names {
  Problem(System built, const std::vector<double>& start);
  Problem(const std::vector<Term>& equations, const std::vector<double>& start);

  std::string variable(Index index) const override { return 'x' + std::to_string(index); }
  std::string equation(Index index) const override { return 'e' + std::to_string(index); }

  System system;
  State state;
};

}  // namespace qrcuda::test
