#include "readers/ascend/parse/limits.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "core/support/text.hpp"

namespace qrcuda::ascend {
namespace {

constexpr const char* how_to_raise = "QRCUDA_LIMIT_FACTOR=10 in the environment raises it tenfold";

}  // namespace

Allowance Allowance::from_environment() {
  Allowance all;
  const char* text = std::getenv("QRCUDA_LIMIT_FACTOR");
  if (text == nullptr || *text == '\0') return all;
  // Parts are numbered in 31 bits.
  constexpr double most_instances = 2e9;
  const std::optional<double> factor = parse_number(text);
  if (!factor || !(*factor > 0)) {
    throw InputError(fmt::format("QRCUDA_LIMIT_FACTOR must be a positive number, not {:?}", text));
  }
  all.instances = std::min(all.instances * *factor, most_instances);
  for (double* limit : {&all.turns, &all.turns_per_instance, &all.repeats, &all.solves}) {
    *limit *= *factor;
  }
  return all;
}

void Budget::require_room(double instances, Position position) const {
  if (instances_ + instances <= allowance_.instances) return;
  throw as_final(Error(
      position, fmt::format("with this, the model would have over {:.0f} parts, variables and "
                            "equations, which is the limit; {}",
                            allowance_.instances, how_to_raise)));
}

void Budget::add_instances(double count, Position position) {
  require_room(count, position);
  instances_ += count;
}

void Budget::allow_repeat(double repeats, double solves, Position position) const {
  if (repeats < allowance_.repeats && solves < allowance_.solves) return;
  const bool is_by_solves = repeats < allowance_.repeats;
  throw as_final(Error(
      position,
      fmt::format("this loop has {} {:.0f} times without ending, which is the limit; {}",
                  is_by_solves ? "solved" : "run", is_by_solves ? solves : repeats, how_to_raise)));
}

void Budget::refuse_turns(Position position) const {
  throw as_final(
      Error(position, fmt::format("loops and calls have taken {:.0f} turns, which is the limit "
                                  "for a model of this size; {}",
                                  most_turns(), how_to_raise)));
}

void Deeper::refuse(int limit, const char* what, Position position) {
  throw as_final(Error(position, fmt::format("{} over {} deep", what, limit)));
}

}  // namespace qrcuda::ascend
