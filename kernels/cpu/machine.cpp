#include "kernels/cpu/machine.hpp"

#include <bit>
#include <cmath>
#include <cstdint>

#include "core/support/simd.hpp"
#include "core/system/table.hpp"

// glibc announces the vector functions of libmvec only under -ffast-math, which would break NaN.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#if __GLIBC_PREREQ(2, 35)
#define QRCUDA_VECTOR_MATH extern "C" __attribute__((simd("notinbranch"))) double
QRCUDA_VECTOR_MATH exp(double) noexcept;
QRCUDA_VECTOR_MATH log(double) noexcept;
QRCUDA_VECTOR_MATH log10(double) noexcept;
QRCUDA_VECTOR_MATH pow(double, double) noexcept;
QRCUDA_VECTOR_MATH cbrt(double) noexcept;
QRCUDA_VECTOR_MATH sin(double) noexcept;
QRCUDA_VECTOR_MATH cos(double) noexcept;
QRCUDA_VECTOR_MATH tan(double) noexcept;
QRCUDA_VECTOR_MATH atan(double) noexcept;
QRCUDA_VECTOR_MATH sinh(double) noexcept;
QRCUDA_VECTOR_MATH cosh(double) noexcept;
QRCUDA_VECTOR_MATH tanh(double) noexcept;
QRCUDA_VECTOR_MATH erf(double) noexcept;
#endif
#endif

namespace qrcuda::cpu {
namespace {

using codegen::Tape;

// One step over a tile. A result may share its register with an operand.
struct Pass {
  double* result;
  const double *a, *b, *c;
  double number;
  int lanes;

  template <class Function>
  void map(Function function) const {
    double* const out = result;
    const double *const x = a, *const y = b, *const z = c;
    const double n = number;
    const int count = lanes & ~7;  // It is a multiple already; this spares a scalar remainder.
#pragma omp simd
    for (int k = 0; k < count; ++k) out[k] = function(x[k], y[k], z[k], n);
  }
};

template <Op op>
void run_plain(const Pass& pass) {
  pass.map([](double a, double b, double c, double) { return apply(op, a, b, c); });
}

template <Op op>
void run_arithmetic(Tape::Shape shape, const Pass& pass) {
  switch (shape) {
    case Tape::Shape::SameBase:
    case Tape::Shape::Registers: return run_plain<op>(pass);
    case Tape::Shape::NumberFirst:
      return pass.map([](double a, double, double, double n) { return apply(op, n, a); });
    case Tape::Shape::NumberSecond:
      return pass.map([](double a, double, double, double n) { return apply(op, a, n); });
    case Tape::Shape::ProductFirst:
      return pass.map([](double a, double b, double c, double) { return apply(op, a * b, c); });
    case Tape::Shape::ProductSecond:
      return pass.map([](double a, double b, double c, double) { return apply(op, c, a * b); });
    case Tape::Shape::OfMagnitude:
      return pass.map(
          [](double a, double b, double, double) { return apply(op, a, std::fabs(b)); });
    case Tape::Shape::OfMagnitudes:
      return pass.map(
          [](double a, double b, double, double) { return apply(op, std::fabs(a), std::fabs(b)); });
    case Tape::Shape::ScaledSum:
      return pass.map([](double a, double, double c, double n) { return a * n + c; });
  }
}

// By squaring, from the exponent's highest bit down.
void run_whole_power(const Pass& pass) {
  const auto exponent = static_cast<unsigned>(std::fabs(pass.number));
  if (pass.number == 2) return pass.map([](double a, double, double, double) { return a * a; });
  Register base;
  Pass{base.lane, pass.a, pass.a, pass.a, 0, pass.lanes}.map(
      [](double a, double, double, double) { return a; });
  Pass step{pass.result, base.lane, base.lane, base.lane, 0, pass.lanes};
  for (unsigned bit = std::bit_floor(exponent) >> 1; bit != 0; bit >>= 1) {
    if ((exponent & bit) != 0) {
      step.map([](double a, double b, double, double) { return a * a * b; });
    } else {
      step.map([](double a, double, double, double) { return a * a; });
    }
    step.a = pass.result;
  }
  if (pass.number < 0) step.map([](double a, double, double, double) { return 1 / a; });
}

// a^b as exp(b log a). That is quicker than glibc's vector pow, and powers of one base share the
// logarithm. The error is about what a change in the last place of `a` would make.
class PowerByLogarithm {
 public:
  void run(Tape::Shape shape, const Pass& pass) {
    if (shape != Tape::Shape::SameBase) find_logarithm(pass);
    Register quick;
    Pass{quick.lane, high_.lane, pass.b, low_.lane, 0, pass.lanes}.map(
        [](double high, double b, double low, double) { return exponential(high, low, b); });
    const Pass last{pass.result, pass.a, pass.b, quick.lane, 0, pass.lanes};
    if (!has_nan(quick, pass.lanes))
      return last.map([](double, double, double power, double) { return power; });
    last.map([](double a, double b, double power, double) {
      const double general = std::pow(a, b);
      return std::isnan(power) ? general : power;
    });
  }

 private:
  void find_logarithm(const Pass& pass) {
    Pass{high_.lane, pass.a, pass.a, pass.a, 0, pass.lanes}.map(
        [](double a, double, double, double) { return std::log(a); });
    Pass{low_.lane, pass.a, high_.lane, pass.a, 0, pass.lanes}.map(
        [](double a, double high, double, double) { return std::fma(a, std::exp(-high), -1); });
  }

  // NaN leaves a lane to pow: near the ends of the range, for a large exponent, which magnifies
  // the error, and for a whole one, whose power may have to be exact.
  static double exponential(double high, double low, double b) {
    const double product = b * high;
    const double rest = std::fma(b, low, std::fma(b, high, -product));
    const double power = std::exp(product);
    const bool is_ordinary =
        std::fabs(high) + std::fabs(product) < 700 && std::fabs(b) < 16 && b != std::rint(b);
    return is_ordinary ? std::fma(power, rest, power) : not_a_number;
  }

  static bool has_nan(const Register& numbers, int lanes) {
    std::int64_t count = 0;
#pragma omp simd reduction(+ : count)
    for (int k = 0; k < (lanes & ~7); ++k) count += std::isnan(numbers.lane[k]) ? 1 : 0;
    return count > 0;
  }

  Register high_, low_;  // The logarithm, and what rounding has taken from it.
};

struct PlainPower {
  static void run(Tape::Shape /*shape*/, const Pass& pass) { run_plain<Op::Pow>(pass); }
};

// For a target that has FMA.
#ifdef QRCUDA_VECTOR_MATH
using VectorPower = PowerByLogarithm;
#else
using VectorPower = PlainPower;
#endif

// A search does not vectorise, so one copy serves every target.
[[gnu::noinline]] void look_up(const Tables& tables, const Pass& pass) {
  for (int k = 0; k < pass.lanes; ++k)
    pass.result[k] = tables.look_up(pass.a[k], pass.b[k], pass.c[k], static_cast<int>(pass.number));
}

template <Op... ops>
void run_one_of(Op op, const Pass& pass) {
  static_cast<void>(((op == ops && (run_plain<ops>(pass), true)) || ...));
}

template <class Power>
void run_step(const Tape::Step& step, const Pass& pass, Power& power) {
  using enum Op;
  switch (step.op) {
    case Add: return run_arithmetic<Add>(step.shape, pass);
    case Sub: return run_arithmetic<Sub>(step.shape, pass);
    case Mul: return run_arithmetic<Mul>(step.shape, pass);
    case Div: return run_arithmetic<Div>(step.shape, pass);
    case Literal: return pass.map([](double, double, double, double n) { return n; });
    case PowInt: return run_whole_power(pass);
    case Pow: return power.run(step.shape, pass);
    default:
      return run_one_of<Abs, Neg, Select, Sqrt, Exp, Log, Less, LessEqual, Greater, GreaterEqual,
                        Equal, NotEqual, Min, Max, And, Or, Not, Hold, Log10, Cbrt, Sin, Cos, Tan,
                        Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Floor,
                        Ceil>(step.op, pass);
  }
}

template <class Power>
void run_tape(const Tape& tape, double* const* registers, int lanes) {
  Power power;
  for (const Tape::Step& step : tape.steps) {
    const Pass pass{registers[step.result], registers[step.a], registers[step.b],
                    registers[step.c],      step.number,       lanes};
    step.op == Op::Table ? look_up(*tape.tables, pass) : run_step(step, pass, power);
  }
}

// `flatten` inlines the whole interpreter, which is thus compiled once for each target.
[[gnu::flatten]] void run_baseline(const Tape& tape, double* const* registers, int lanes) {
  run_tape<PlainPower>(tape, registers, lanes);
}

#ifdef __x86_64__
[[gnu::flatten, gnu::target("avx2,fma")]] void run_avx2(const Tape& tape, double* const* registers,
                                                        int lanes) {
  run_tape<VectorPower>(tape, registers, lanes);
}

[[gnu::flatten, gnu::target("avx512f,avx512dq,fma")]] void run_avx512(const Tape& tape,
                                                                      double* const* registers,
                                                                      int lanes) {
  run_tape<VectorPower>(tape, registers, lanes);
}
#endif

std::vector<InstructionSet> detect_instruction_sets() {
  std::vector<InstructionSet> sets;
#ifdef __x86_64__
  if (simd::widest_bytes() >= 64) sets.push_back({"AVX-512", run_avx512});
  if (simd::widest_bytes() >= 32) sets.push_back({"AVX2", run_avx2});
#endif
  sets.push_back({"baseline", run_baseline});
  return sets;
}

}  // namespace

std::span<const InstructionSet> instruction_sets() {
  static const std::vector<InstructionSet> sets = detect_instruction_sets();
  return sets;
}

Machine& thread_machine() {
  thread_local Machine machine;
  return machine;
}

}  // namespace qrcuda::cpu
