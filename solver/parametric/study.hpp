#pragma once

#include "solver/monitor.hpp"
#include "solver/options.hpp"
#include "solver/parametric/kinks.hpp"

namespace qrcuda::parametric {

struct Request {
  State state;
  Options options;
  Monitor monitor;
  std::vector<Index> inputs;  // Fixed variables, all different.
  std::vector<Index> outputs;
  bool wants_sensitivities = false;
  int local_rank = 0;
  std::int64_t scenario_count = 0;
  int local_ranks = 1;
};

// Each array goes scenario by scenario. Only `sensitivities` may be empty.
struct Scenarios {
  std::span<const double> inputs;
  std::span<Status> statuses;
  std::span<double> outputs, sensitivities;
  std::span<Route> routes;

  int count() const { return static_cast<int>(statuses.size()); }
  void clear() const {
    std::ranges::fill(statuses, Status::Interrupted);
    std::ranges::fill(routes, Route{});
  }
  Scenarios part(size_t first, size_t count) const {
    const auto share = [&](auto all) {
      const size_t each = all.size() / statuses.size();
      return all.subspan(first * each, count * each);
    };
    return {share(inputs), share(statuses), share(outputs), share(sensitivities), share(routes)};
  }
};

// What the parts of a sweep share. The request's values are a solution, once there is a base.
struct Study {
  // The system must be square.
  Study(const System& of, Request asked);

  // The whole system's variables at a point of the batch.
  std::vector<double> values_at(std::span<const double> point) const;
  // By the reference evaluator.
  bool holds(std::span<const Index> equations, std::span<const double> point) const;
  // Fills in one solved scenario from its point and derivatives.
  void report(std::span<const double> point, std::span<const double> tangents,
              const Scenarios& scenario) const;
  bool should_stop() const { return request.monitor.should_stop && request.monitor.should_stop(); }

  const System& system;
  Request request;
  const Analysis analysis;
  const Downstream downstream;
  const Box box;
  std::optional<Kinks> kinks;  // If sensitivities are wanted.
};

}  // namespace qrcuda::parametric
