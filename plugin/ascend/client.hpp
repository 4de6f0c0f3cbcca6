#pragma once

#include "plugin/ascend/problem.hpp"
#include "plugin/ascend/sliced_solve.hpp"

// Last.
#include "plugin/ascend/ascend.hpp"

namespace qrcuda::adapter {

// To ASCEND's error reporter.
void tell(error_severity_t severity, const std::string& message);

// What the solver keeps for one of ASCEND's systems.
class Client {
 public:
  Client(slv_system_t host, const plugin::Plugin& plugin, int number);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  // Gives up a solve that is under way, and makes ready for the next.
  void prepare();
  // Solves for a moment or, if `to_the_end`, for as long as it takes.
  void advance(bool to_the_end);
  // Ends the solve as failed.
  void abandon();

  slv_parameters_t parameters{};
  slv_status_t status{};

 private:
  plugin::Controls begin();
  void show(const Progress& progress);
  void finish(const Report& report);
  void show_block(int block);
  int first_unsolved_block(const BlockList& list) const;

  slv_system_t host_;
  const plugin::Plugin& plugin_;
  std::optional<Problem> problem_;
  std::optional<plugin::Solver> solver_;
  State state_;
  std::optional<SlicedSolve> running_;
};

}  // namespace qrcuda::adapter
