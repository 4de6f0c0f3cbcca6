#include "kernels/cpu/native_code.hpp"

#include <algorithm>
#include <map>

#include "core/support/function_ref.hpp"
#include "kernels/cpu/machine.hpp"

#ifdef __x86_64__
#include "kernels/cpu/vector_assembler.hpp"

namespace qrcuda::cpu {
namespace {

using codegen::Value;
using namespace Xbyak::util;  // The registers' names.

// The arguments, in their order, and where values wait that the vectors have no room for.
constexpr Xbyak::Reg64 tile = rdi, reads = rsi, writes = rdx, constants = rcx, homes = r8,
                       instances = r9, literals = r10, spills = r11;

// The body of a stage's loop. When the vectors are full, the value that is needed last makes room.
class BodyWriter {
 public:
  BodyWriter(VectorAssembler& code, const codegen::Program& program, const codegen::Stages& stages,
             const Binding& binding)
      : code_(code),
        program_(program),
        stages_(stages),
        binding_(binding),
        values_(program.code.size()) {
    for (size_t k = 0; k < program.outputs.size(); ++k) outputs_.emplace(program.outputs[k], k);
  }

  void write(int stage) {
    const std::vector<Value>& order = stages_.list[stage].values;
    holders_.assign(code_.vector_count(), none);
    find_uses(order, stage);
    for (size_t step = 0; step < order.size(); ++step) {
      const Value value = order[step];
      pinned_ = 0;
      stages_.stage_of[value] == stage ? compute(value, step) : void(fetch(value));
      store(value);
      if (values_[value].next_use == none) release(value);
    }
  }

  int spill_count = 0;

 private:
  static constexpr int none = -1;

  struct Place {
    int vector = none, spill = none;
    int next_use = none;  // A step.
  };

  std::span<const Value> operands_of(Value value, int stage) const {
    return stages_.stage_of[value] == stage ? program_.code[value].operands()
                                            : std::span<const Value>();
  }

  void find_uses(std::span<const Value> order, int stage) {
    later_uses_.resize(order.size());
    for (size_t step = order.size(); step-- > 0;) {
      const std::span<const Value> operands = operands_of(order[step], stage);
      for (size_t k = 0; k < operands.size(); ++k)
        later_uses_[step][k] = values_[operands[k]].next_use;
      for (const Value input : operands) values_[input].next_use = static_cast<int>(step);
    }
  }

  bool is_leaf(Value value) const { return program_.code[value].operands().empty(); }
  Xbyak::Address home_of(Value value) const {
    return ptr[homes + sizeof(Register) * stages_.home_of[value]];
  }
  Xbyak::Address spill_of(Value value) const {
    return ptr[spills + values_[value].spill * code_.bytes];
  }
  Xbyak::Address slot_at(const Xbyak::Reg64& table, size_t column) {
    code_.movsxd(rax, dword[table + sizeof(int) * column]);
    return ptr[tile + rax * sizeof(double)];
  }

  void release(Value value) {
    Place& place = values_[value];
    if (place.vector != none) holders_[place.vector] = none;
    if (place.spill != none) free_spills_.push_back(place.spill);
    place = {};
  }

  void evict(Value value) {
    Place& place = values_[value];
    if (!is_leaf(value) && stages_.home_of[value] < 0 && place.spill == none) {
      if (free_spills_.empty()) free_spills_.push_back(spill_count++);
      place.spill = free_spills_.back();
      free_spills_.pop_back();
      code_.vmovupd(spill_of(value), code_.vector(place.vector));
    }
    place.vector = none;
  }

  VectorAssembler::Vector allocate(Value value) {
    int best = static_cast<int>(std::ranges::find(holders_, none) - holders_.begin());
    if (best == std::ssize(holders_)) {
      const auto wait = [&](int k) {
        return (pinned_ >> k & 1) != 0 ? none : values_[holders_[k]].next_use;
      };
      best = 0;
      for (int k = 1; k < std::ssize(holders_); ++k) best = wait(k) > wait(best) ? k : best;
      evict(holders_[best]);
    }
    holders_[best] = value;
    pinned_ |= 1U << best;
    return code_.vector(values_[value].vector = best);
  }

  void load_leaf(const codegen::Instruction& leaf, const VectorAssembler::Vector& y) {
    if (leaf.op == Op::Literal) return void(code_.literal(y, leaf.number));
    const Index slot = leaf.slot() + (leaf.op == Op::Constant ? binding_.variable_slots : 0);
    const auto column = [&](std::span<const Index> table) {
      return size_t(std::ranges::lower_bound(table, slot) - table.begin());
    };
    if (std::ranges::binary_search(binding_.constants, slot))
      return code_.broadcast(y, constants + sizeof(double) * column(binding_.constants));
    code_.vmovupd(y, slot_at(reads, column(binding_.reads)));
  }

  VectorAssembler::Vector fetch(Value value) {
    if (const int held = values_[value].vector; held != none) {
      pinned_ |= 1U << held;
      return code_.vector(held);
    }
    const VectorAssembler::Vector y = allocate(value);
    is_leaf(value)
        ? load_leaf(program_.code[value], y)
        : code_.vmovupd(y, values_[value].spill != none ? spill_of(value) : home_of(value));
    return y;
  }

  void compute(Value value, size_t step) {
    const codegen::Instruction& instruction = program_.code[value];
    const std::span<const Value> operands = instruction.operands();
    std::array<VectorAssembler::Vector, 3> held;
    for (size_t k = 0; k < operands.size(); ++k) held[k] = fetch(operands[k]);
    code_.operate(instruction, allocate(value), held[0], held[1], held[2]);
    for (size_t k = 0; k < operands.size(); ++k) {
      values_[operands[k]].next_use = later_uses_[step][k];
      if (later_uses_[step][k] == none) release(operands[k]);
    }
  }

  // A call's result is in its home already.
  void store(Value value) {
    const VectorAssembler::Vector y = code_.vector(values_[value].vector);
    if (stages_.home_of[value] >= 0 && (is_leaf(value) || stages_.stage_of[value] >= 0))
      code_.vmovupd(home_of(value), y);
    for (auto [output, end] = outputs_.equal_range(value); output != end; ++output) {
      const Xbyak::Address slot = slot_at(writes, output->second);
      const bool adds = output->second < binding_.added;
      if (adds) code_.vaddpd(code_.spare(0), y, slot);
      code_.vmovupd(slot, adds ? code_.spare(0) : y);
    }
  }

  VectorAssembler& code_;
  const codegen::Program& program_;
  const codegen::Stages& stages_;
  const Binding& binding_;
  std::multimap<Value, size_t> outputs_;
  std::vector<Place> values_;
  std::vector<std::array<int, 3>> later_uses_;  // By step and operand.
  std::vector<Value> holders_;                  // By vector.
  std::vector<int> free_spills_;
  unsigned pinned_ = 0;  // The vectors that the step at hand uses.
};

}  // namespace

class NativeCode::Assembler : public VectorAssembler {
 public:
  Assembler(int vector_bytes, int tile_width, std::vector<double>& numbers)
      : VectorAssembler(vector_bytes, numbers), slot_bytes_(tile_width * int(sizeof(double))) {}

  Function add_function(const codegen::Program& program, const Binding& binding) {
    codegen::Stages stages(program, binding.tables);
    BodyWriter body(*this, program, stages, binding);
    Function function;
    for (int stage = 0; stage < std::ssize(stages.list); ++stage) {
      function.stages.push_back({getSize(), std::move(stages.list[stage].calls)});
      load_arguments();
      // After the homes, and clear of the last, whichever instance comes first.
      lea(spills, ptr[homes + sizeof(Register) * stages.home_count]);
      add_loop(binding, program.outputs.size(), [&] { body.write(stage); });
    }
    function.registers =
        stages.home_count + 2 + Index(size_t(body.spill_count) * bytes / sizeof(Register));
    return function;
  }

 private:
  void load_arguments() {
    mov(rax, rdi);
    int place = 0;
    for (const Xbyak::Reg64& argument :
         {tile, reads, writes, constants, homes, instances, literals})
      mov(argument, ptr[rax + 8 * place++]);
  }

  // Over the instances and, within each, over the vectors of a slot.
  void add_loop(const Binding& binding, size_t outputs, FunctionRef<void()> write_body) {
    const bool has_parts = slot_bytes_ > bytes;
    if (has_parts) push(rbx);
    Xbyak::Label each_instance, each_part;
    L(each_instance);
    if (has_parts) mov(ebx, slot_bytes_ / bytes);
    L(each_part);
    write_body();
    add(homes, bytes);
    if (has_parts) {
      add(tile, bytes);
      dec(ebx);
      jnz(each_part);
      sub(tile, slot_bytes_);
    }
    add(reads, std::uint32_t(sizeof(int) * binding.reads.size()));
    add(writes, std::uint32_t(sizeof(int) * outputs));
    add(constants, std::uint32_t(sizeof(double) * binding.constants.size()));
    dec(instances);
    jnz(each_instance);
    if (has_parts) pop(rbx);
    vzeroupper();
    ret();
  }

  int slot_bytes_;
};

int NativeCode::best_vector_bytes() {
  const size_t sets = instruction_sets().size();
  return sets > 2 ? 64 : sets > 1 ? 32 : 0;
}

NativeCode::NativeCode(int vector_bytes, int tile_width)
    : assembler_(std::make_unique<Assembler>(vector_bytes, tile_width, literals_)) {}

NativeCode::Function NativeCode::add(const codegen::Program& program, const Binding& binding) {
  return assembler_->add_function(program, binding);
}

bool NativeCode::finish() {
  try {
    assembler_->readyRE();
  } catch (const Xbyak::Error&) {
    return false;
  }
  start_ = assembler_->getCode<std::uint8_t*>();
  return true;
}

NativeCode::~NativeCode() = default;

}  // namespace qrcuda::cpu

#else

namespace qrcuda::cpu {

// With no vectors, nothing else is called.
int NativeCode::best_vector_bytes() { return 0; }

class NativeCode::Assembler {};
NativeCode::NativeCode(int /*vector_bytes*/, int /*tile_width*/) {}
NativeCode::~NativeCode() = default;
NativeCode::Function NativeCode::add(const codegen::Program& /*program*/,
                                     const Binding& /*binding*/) {
  return {};
}
bool NativeCode::finish() { return false; }

}  // namespace qrcuda::cpu

#endif
