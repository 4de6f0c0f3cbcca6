#include "tests/problems.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "core/system/point.hpp"

namespace qrcuda::test {
namespace {

using Real = long double;

Term binary(Op op) { return {op, {x(0), x(1)}}; }

std::vector<OperatorCase> function_cases() {
  const auto function = [](Op op, Real (*value)(Real), double low, double high) {
    return OperatorCase{std::string(name_of(op)), call(op, x(0)),
                        [value](Real a, Real) { return value(a); }, low, high};
  };
  return {function(Op::Abs, fabsl, -3, 3),        function(Op::Sqrt, sqrtl, 0.1, 9),
          function(Op::Cbrt, cbrtl, -9, -0.1),    function(Op::Exp, expl, -30, 30),
          function(Op::Log, logl, 0.1, 90),       function(Op::Log10, log10l, 0.1, 90),
          function(Op::Lnm, logl, 0.1, 90),       function(Op::Sin, sinl, -9, 9),
          function(Op::Cos, cosl, -9, 9),         function(Op::Tan, tanl, -1.4, 1.4),
          function(Op::Asin, asinl, -0.9, 0.9),   function(Op::Acos, acosl, -0.9, 0.9),
          function(Op::Atan, atanl, -9, 9),       function(Op::Sinh, sinhl, -5, 5),
          function(Op::Cosh, coshl, -5, 5),       function(Op::Tanh, tanhl, -5, 5),
          function(Op::Asinh, asinhl, -9, 9),     function(Op::Acosh, acoshl, 1.1, 9),
          function(Op::Atanh, atanhl, -0.9, 0.9), function(Op::Erf, erfl, -2, 2),
          function(Op::Floor, floorl, -5, 5),     function(Op::Ceil, ceill, -5, 5)};
}

std::vector<OperatorCase> other_cases() {
  const Term a = x(0);
  const Term b = x(1);
  const Term both_positive(Op::And, {a > 0, log(a) > b});
  const Term either_way(Op::Or, {0 > a, sqrt(a) > b});
  const Term floors(Op::Equal, {call(Op::Floor, a), call(Op::Floor, b)});
  const Term ceilings(Op::NotEqual, {call(Op::Ceil, a), call(Op::Ceil, b)});
  return {
      {"neg", call(Op::Neg, a), [](Real p, Real) { return -p; }, -3, 3},
      {"add", a + b, [](Real p, Real q) { return p + q; }, -3, 3},
      {"sub", a - b, [](Real p, Real q) { return p - q; }, -3, 3},
      {"mul", a * b, [](Real p, Real q) { return p * q; }, -3, 3},
      {"div", a / b, [](Real p, Real q) { return p / q; }, 0.5, 3},
      {"pow", pow(a, b), powl, 0.5, 3},
      {"root", pow(a, 0.5), [](Real p, Real) { return sqrtl(p); }, 0.5, 3},
      {"real power", pow(a, 1.5) + pow(b, 0.7),
       [](Real p, Real q) { return powl(p, 1.5) + powl(q, 0.7); }, 0.5, 3},
      {"whole power", pow(a, 7) * pow(b, -2), [](Real p, Real q) { return powl(p, 7) / (q * q); },
       -3, -0.5},
      {"exponential", pow(10, a), [](Real p, Real) { return powl(10, p); }, -3, 3},
      {"atan2", binary(Op::Atan2), atan2l, -3, -0.1},
      {"min", binary(Op::Min), fminl, -3, 3},
      {"max", binary(Op::Max), fmaxl, -3, 3},
      {"sum", {Op::Sum, {a, b, a * b, 2}}, [](Real p, Real q) { return p + q + p * q + 2; }, -3, 3},
      {"lnm tangent", call(Op::Lnm, a), [](Real p, Real) { return logl(1e-8) + p / 1e-8 - 1; }, -3,
       -1},
      {"<", binary(Op::Less) * a, [](Real p, Real q) { return p < q ? p : 0; }, -3, 3},
      {"<=", binary(Op::LessEqual) * a, [](Real p, Real q) { return p <= q ? p : 0; }, -3, 3},
      {">=", binary(Op::GreaterEqual) * a, [](Real p, Real q) { return p >= q ? p : 0; }, -3, 3},
      {"==", floors, [](Real p, Real q) { return floorl(p) == floorl(q) ? 1 : 0; }, 0, 2},
      {"!=", ceilings, [](Real p, Real q) { return ceill(p) != ceill(q) ? 1 : 0; }, 0, 2},
      {"not", call(Op::Not, a > b), [](Real p, Real q) { return p > q ? 0 : 1; }, -3, 3},
      {"and", both_positive, [](Real p, Real q) { return p > 0 && logl(p) > q ? 1 : 0; }, -3, 3},
      {"or", either_way, [](Real p, Real q) { return p < 0 || sqrtl(p) > q ? 1 : 0; }, -3, 3},
      {"if", if_else(a > 0, b * sqrt(a), log(0 - a) / b),
       [](Real p, Real q) { return p > 0 ? q * sqrtl(p) : logl(-p) / q; }, -3, 3},
  };
}

// Rows are strictly diagonally dominant and increasing in their own variable, so a root is unique.
class Planter {
 public:
  Planter(Index size, unsigned seed) : random_(seed), builder_(2 * size) {}

  void add_block(Index first, Index size) {
    const Term mean = size > 40 ? block_mean(first, size) : 0;
    for (Index i = 0; i < size; ++i) {
      const Term own = x(first + i);
      const Term next = x(first + (i + 1) % size);
      const Term any = x(pick(first + size));  // Perhaps of an earlier block.
      const Term coupling = i % 3 == 0   ? call(Op::Sin, next)
                            : i % 3 == 1 ? call(Op::Tanh, next)
                                         : x(builder_.define(call(Op::Atan, next).expression()));
      const Term growth = i % 16 == 5 ? exp(own) : pow(own, 3);
      rows_.push_back(uniform(3, 5) * own + growth + coupling + 0.5 * call(Op::Cos, any) +
                      (i == 0 ? mean : 0));
    }
  }

  // The right-hand sides are fixed variables, so that one system can first compute them.
  Planted finish() && {
    const auto size = static_cast<Index>(rows_.size());
    for (Index i = 0; i < size; ++i) builder_.add_equation((rows_[i] - x(size + i)).expression());
    std::vector<double> values(2 * size_t(size), 0);
    std::generate_n(values.begin(), size, [&] { return uniform(-2, 2); });
    Planted planted{{std::move(builder_).finish(), values},
                    {values.begin(), values.begin() + size}};
    const reference::SystemPoint point(planted.problem.system, values);
    reference::RowEvaluator evaluator;
    State& state = planted.problem.state;
    for (Index i = 0; i < size; ++i) {
      state.value[size + i] = point.row(i, evaluator).value;
      state.fixed[size + i] = 1;
      state.value[i] += uniform(-1, 1);
    }
    return planted;
  }

 private:
  double uniform(double low, double high) {
    return std::uniform_real_distribution<>(low, high)(random_);
  }
  Index pick(Index count) { return static_cast<Index>(random_() % count); }
  static Term block_mean(Index first, Index size) {
    std::vector<Term> terms;
    terms.reserve(size);
    for (Index i = 0; i < size; ++i) terms.push_back(x(first + i));
    return Term(Op::Sum, terms) / size;
  }

  std::mt19937 random_;
  SystemBuilder builder_;
  std::vector<Term> rows_;
};

}  // namespace

const std::vector<OperatorCase>& operator_cases() {
  static const std::vector<OperatorCase> cases = [] {
    std::vector<OperatorCase> all = function_cases();
    for (const OperatorCase& other : other_cases()) all.push_back(other);
    return all;
  }();
  return cases;
}

Table random_table(unsigned seed, int inputs, bool is_cubic) {
  std::mt19937 random(seed);
  const auto rising = [&](size_t count) {
    std::vector<double> numbers{0};
    while (numbers.size() < count)
      numbers.push_back(numbers.back() + std::uniform_real_distribution<>(0.2, 2)(random));
    return numbers;
  };
  Table table{rising(2 + random() % 9), rising(inputs == 1 ? 1 : 2 + random() % 5), {}, is_cubic};
  table.values.resize(table.first_knots.size() * table.second_knots.size());
  for (double& value : table.values) value = double(random() % 7) - 2.5;
  return table;
}

Problem every_operator(int copies) {
  std::mt19937 random(1);
  std::vector<OperatorCase> cases = operator_cases();
  constexpr int tables = 4;
  SystemBuilder builder(2 * copies * static_cast<Index>(cases.size() + tables));
  for (int k = 0; k < tables; ++k) {
    const Index table = builder.add_table(random_table(k, 1 + k / 2, k % 2 == 1));
    cases.push_back({"table", look_up(table, 2 * x(0), k < 2 ? Term(0) : x(1)), {}, -1, 6});
  }
  std::vector<double> values;
  for (const OperatorCase& item : cases) {
    const Pattern row = builder.prepare((item.term + 0 * x(1)).expression());
    const Pattern partner = builder.prepare((x(0) - call(Op::Hold, x(1)) * x(1)).expression());
    for (int copy = 0; copy < copies; ++copy) {
      const std::vector<Index> pair{Index(values.size()), Index(values.size() + 1)};
      builder.add_equation(row, pair);
      builder.add_equation(partner, pair);
      std::uniform_real_distribution<> range(item.low, item.high);
      values.insert(values.end(), {range(random), range(random)});
    }
  }
  return {std::move(builder).finish(), values};
}

Planted planted_root(const std::vector<Index>& block_sizes, unsigned seed) {
  Planter planter(std::accumulate(block_sizes.begin(), block_sizes.end(), 0), seed);
  Index first = 0;
  for (const Index size : block_sizes) {
    planter.add_block(first, size);
    first += size;
  }
  return std::move(planter).finish();
}

Problem mesh(Index side) {
  std::vector<Index> numbers(size_t(side) * side);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::shuffle(numbers.begin(), numbers.end(), std::mt19937(2));
  const auto u = [&](Index i, Index j) {
    return i < 0 || j < 0 || i == side || j == side ? Term(0) : x(numbers[i * side + j]);
  };
  std::vector<Term> rows;
  for (Index i = 0; i < side; ++i) {
    for (Index j = 0; j < side; ++j) {
      rows.push_back(4 * u(i, j) - u(i - 1, j) - u(i + 1, j) - u(i, j - 1) - u(i, j + 1) -
                     5.0 / (side + 1) / (side + 1) * exp(u(i, j)));
    }
  }
  return {rows, std::vector<double>(numbers.size(), 0)};
}

}  // namespace qrcuda::test
