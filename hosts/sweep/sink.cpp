#include "hosts/sweep/sink.hpp"

namespace qrcuda::sweep {

void Sink::take(const Chunk& chunk, const Cases& cases) {
  const size_t count = chunk.statuses.size(), inputs = cases.inputs().size();
  const size_t results = chunk.results.size() / std::max<size_t>(count, 1);
  for (size_t k = 0; k < count; ++k) {
    add({std::span(chunk.inputs).subspan(k * inputs, inputs), chunk.statuses[k],
         chunk.results.subspan(k * results, results),
         cases.labels_of(chunk.first + std::int64_t(k)), chunk.routes[k]});
  }
  flush();
}

}  // namespace qrcuda::sweep
