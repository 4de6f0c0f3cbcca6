#pragma once

#include "sweep/cases.hpp"
#include "sweep/results.hpp"

namespace qrcuda::sweep {

// Finished scenarios that follow each other. Each array goes scenario by scenario.
struct Chunk {
  std::int64_t first = 0;
  std::vector<Status> statuses;
  std::vector<Route> routes;
  std::vector<double> inputs, results;
};

// Takes chunks in scenario order.
class ChunkSink {
 public:
  virtual ~ChunkSink() = default;
  virtual void take(const Chunk& chunk, const Cases& cases) = 0;
};

// Takes them row by row.
class Sink : public ChunkSink {
 public:
  void take(const Chunk& chunk, const Cases& cases) final;

  virtual void add(const Row& row) = 0;
  // After each chunk.
  virtual void flush() {}
};

}  // namespace qrcuda::sweep
