#pragma once

#include <cstdint>

#include "readers/ascend/parse/source.hpp"

// What keeps a mistaken model from running for ever or overflowing the stack. docs/language.md
// lists these limits.
namespace qrcuda::ascend {

// Of expressions, statements, parts, refinements, method calls and REQUIREs, each by itself...
inline constexpr int most_nesting = 200;
// ...and of statements within parts or calls within statements, all told.
inline constexpr int most_levels = 1000;
inline constexpr std::int64_t largest_set = 20'000'000;
inline constexpr int most_faults = 1000;  // Broken definitions.

// Tests and fuzzers lower these.
struct Allowance {
  // The defaults, times QRCUDA_LIMIT_FACTOR. Throws InputError.
  static Allowance from_environment();

  double instances = 1e8;
  // Turns of loops, calls, and members of ranges and of arrays that are assigned to: in compiling,
  // or in one run of steps.
  double turns = 5e7;
  double turns_per_instance = 1e4;
  // Turns of one WHILE, and solves within it.
  double repeats = 1e7;
  double solves = 1e5;
};

class Budget {
 public:
  explicit Budget(const Allowance& allowance) : allowance_(allowance) {}

  // These throw Error.
  void require_room(double instances, Position position) const;
  void add_instances(double count, Position position);
  void allow_repeat(double repeats, double solves, Position position) const;
  void take_turns(std::int64_t count, Position position) {
    turns_ += double(count);
    if (turns_ > most_turns()) refuse_turns(position);
  }
  void renew_turns() { turns_ = 0; }

 private:
  double most_turns() const {
    return allowance_.turns + allowance_.turns_per_instance * instances_;
  }
  [[noreturn]] void refuse_turns(Position position) const;

  Allowance allowance_;
  double instances_ = 0, turns_ = 0;
};

// One more level of something, for as long as this lives.
class Deeper {
 public:
  // Throws Error: "`what` over `limit` deep".
  Deeper(int& depth, int limit, const char* what, Position position) : depth_(depth) {
    if (depth == limit) refuse(limit, what, position);
    ++depth;
  }
  Deeper(const Deeper&) = delete;
  Deeper& operator=(const Deeper&) = delete;
  ~Deeper() { --depth_; }

 private:
  [[noreturn]] static void refuse(int limit, const char* what, Position position);

  int& depth_;
};

}  // namespace qrcuda::ascend
