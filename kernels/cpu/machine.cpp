#include "kernels/cpu/machine.hpp"

#include <bit>
#include <cmath>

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
    case Tape::Shape::Registers: return run_plain<op>(pass);
    case Tape::Shape::NumberFirst:
      return pass.map([](double a, double, double, double n) { return apply(op, n, a); });
    case Tape::Shape::NumberSecond:
      return pass.map([](double a, double, double, double n) { return apply(op, a, n); });
    case Tape::Shape::ProductFirst:
      return pass.map([](double a, double b, double c, double) { return apply(op, a * b, c); });
    case Tape::Shape::ProductSecond:
      return pass.map([](double a, double b, double c, double) { return apply(op, c, a * b); });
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

template <Op... ops>
void run_one_of(Op op, const Pass& pass) {
  static_cast<void>(((op == ops && (run_plain<ops>(pass), true)) || ...));
}

void run_step(const Tape::Step& step, const Pass& pass) {
  using enum Op;
  switch (step.op) {
    case Add: return run_arithmetic<Add>(step.shape, pass);
    case Sub: return run_arithmetic<Sub>(step.shape, pass);
    case Mul: return run_arithmetic<Mul>(step.shape, pass);
    case Div: return run_arithmetic<Div>(step.shape, pass);
    case Literal: return pass.map([](double, double, double, double n) { return n; });
    case PowInt: return run_whole_power(pass);
    default:
      return run_one_of<Abs, Neg, Select, Sqrt, Exp, Log, Pow, Less, LessEqual, Greater,
                        GreaterEqual, Equal, NotEqual, Min, Max, And, Or, Not, Hold, Log10, Cbrt,
                        Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh,
                        Atanh, Erf, Floor, Ceil>(step.op, pass);
  }
}

void run_tape(const Tape& tape, double* const* registers, int lanes) {
  for (const Tape::Step& step : tape.steps) {
    run_step(step, {registers[step.result], registers[step.a], registers[step.b], registers[step.c],
                    step.number, lanes});
  }
}

// `flatten` inlines the whole interpreter, which is thus compiled once for each target.
[[gnu::flatten]] void run_baseline(const Tape& tape, double* const* registers, int lanes) {
  run_tape(tape, registers, lanes);
}

#ifdef __x86_64__
[[gnu::flatten, gnu::target("avx2,fma")]] void run_avx2(const Tape& tape, double* const* registers,
                                                        int lanes) {
  run_tape(tape, registers, lanes);
}

[[gnu::flatten, gnu::target("avx512f,avx512dq,fma")]] void run_avx512(const Tape& tape,
                                                                      double* const* registers,
                                                                      int lanes) {
  run_tape(tape, registers, lanes);
}
#endif

std::vector<InstructionSet> detect_instruction_sets() {
  std::vector<InstructionSet> sets;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq")) sets.push_back({"AVX-512", run_avx512});
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    sets.push_back({"AVX2", run_avx2});
  }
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
