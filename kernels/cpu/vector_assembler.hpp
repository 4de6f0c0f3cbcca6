#pragma once

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <bit>
#include <unordered_map>

#include "codegen/program.hpp"

namespace qrcuda::cpu {

// The operators of core/system/operator.hpp that are no calls, in AVX2 or AVX-512.
class VectorAssembler : public Xbyak::CodeGenerator {
 public:
  using Vector = Xbyak::Xmm;

  // The code finds the literals at r10.
  VectorAssembler(int vector_bytes, std::vector<double>& literals)
      : CodeGenerator(1 << 14, Xbyak::AutoGrow), bytes(vector_bytes), literals_(literals) {}

  // Two more are its own.
  int vector_count() const { return (has_masks() ? 32 : 16) - 2; }
  Vector vector(int number) const {
    return Vector(number, has_masks() ? Xbyak::Operand::ZMM : Xbyak::Operand::YMM, 8 * bytes);
  }
  Vector spare(int number) const { return vector(vector_count() + number); }

  void broadcast(const Vector& y, const Xbyak::RegExp& place) {
    vbroadcastsd(static_cast<const Xbyak::Ymm&>(y), ptr[place]);
  }
  Vector literal(const Vector& y, double number) {
    const auto [entry, is_new] =
        places_.try_emplace(std::bit_cast<std::uint64_t>(number), literals_.size());
    if (is_new) literals_.push_back(number);
    broadcast(y, r10 + sizeof(double) * entry->second);
    return y;
  }

  // The result must be none of the operands.
  void operate(const codegen::Instruction& instruction, const Vector& y, const Vector& a,
               const Vector& b, const Vector& c) {
    switch (instruction.op) {
      case Op::Add: return vaddpd(y, a, b);
      case Op::Sub: return vsubpd(y, a, b);
      case Op::Mul: return vmulpd(y, a, b);
      case Op::Div: return vdivpd(y, a, b);
      case Op::Sqrt: return vsqrtpd(y, a);
      case Op::Neg: return vxorpd(y, a, literal(y, -0.0));
      case Op::Abs: return vandnpd(y, literal(y, -0.0), a);
      case Op::Hold: return vmovapd(y, a);
      case Op::PowInt: return raise(y, a, instruction.slot());
      case Op::Select:
        choose(y, Equal, a, literal(spare(0), 0), c, b);
        return choose(y, Unordered, a, a, a, y);
      case Op::Min: choose(y, LessEqual, a, b, a, b); break;
      case Op::Max: choose(y, GreaterEqual, a, b, a, b); break;
      default: choose(y, test_of(instruction.op), a, b, literal(y, 1), literal(spare(0), 0));
    }
    choose(y, Unordered, a, b, literal(spare(0), not_a_number), y);
  }

  const int bytes;

 private:
  // The instruction set's numbers for them.
  enum Test : std::uint8_t {
    Equal,
    Less,
    LessEqual,
    Unordered,
    NotEqual,
    GreaterEqual = 13,
    Greater
  };

  static Test test_of(Op op) {
    switch (op) {
      case Op::Less: return Less;
      case Op::LessEqual: return LessEqual;
      case Op::Greater: return Greater;
      case Op::GreaterEqual: return GreaterEqual;
      case Op::Equal: return Equal;
      default: return NotEqual;
    }
  }

  bool has_masks() const { return bytes == 64; }

  void choose(const Vector& y, Test test, const Vector& a, const Vector& b, const Vector& then,
              const Vector& otherwise) {
    if (has_masks()) {
      vcmppd(k1, a, b, test);
      vblendmpd(y | k1, otherwise, then);
    } else {
      vcmppd(spare(1), a, b, test);
      vblendvpd(y, otherwise, then, spare(1));
    }
  }

  // By squaring, as a tape does.
  void raise(const Vector& y, const Vector& base, Index exponent) {
    const auto whole = static_cast<unsigned>(std::abs(exponent));
    Vector power = base;
    for (unsigned bit = std::bit_floor(whole) >> 1; bit != 0; bit >>= 1, power = y) {
      vmulpd(y, power, power);
      if ((whole & bit) != 0) vmulpd(y, y, base);
    }
    if (exponent < 0) vdivpd(y, literal(spare(0), 1), power);
  }

  std::vector<double>& literals_;
  std::unordered_map<std::uint64_t, size_t> places_;  // By the literal's bits.
};

}  // namespace qrcuda::cpu
