#include "readers/ascend/limits.hpp"

#include <fmt/format.h>

namespace qrcuda::ascend {

void Budget::add_instances(double count, Position position) {
  instances_ += count;
  if (instances_ <= allowance_.instances) return;
  throw Error(position,
              fmt::format("with this, the model would have over {:.0f} parts, variables and "
                          "equations, which is the limit",
                          allowance_.instances));
}

void Budget::refuse_turns(Position position) const {
  throw Error(position, fmt::format("loops and calls have taken {:.0f} turns, which is the limit "
                                    "for a model of this size",
                                    most_turns()));
}

void Deeper::refuse(int limit, const char* what, Position position) {
  throw Error(position, fmt::format("{} over {} deep", what, limit));
}

}  // namespace qrcuda::ascend
