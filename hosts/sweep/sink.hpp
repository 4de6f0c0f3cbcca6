#pragma once

#include "hosts/sweep/inputs/cases.hpp"
#include "hosts/sweep/results.hpp"

namespace qrcuda::sweep {

// Finished scenarios that follow each other. Each array goes scenario by scenario.
struct Chunk {
  std::int64_t first = 0;
  std::vector<Status> statuses;
  std::vector<Route> routes;
  std::vector<double> inputs;
  std::span<double> results;  // In the sink's memory, or its own.
  std::vector<double> own_results;
};

// Takes chunks in scenario order.
class ChunkSink {
 public:
  virtual ~ChunkSink() = default;
  virtual void take(const Chunk& chunk, const Cases& cases) = 0;
  // If it keeps all results, they may be put straight where those from this scenario on belong.
  virtual double* place_of_results(std::int64_t /*first*/) { return nullptr; }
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
