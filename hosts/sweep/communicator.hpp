#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace qrcuda::sweep {

// The processes that share a sweep. All but take_ticket() must be called by every rank, in order.
class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual std::string name() const = 0;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  // Among the ranks on this machine.
  virtual int local_rank() const { return rank(); }
  virtual int local_size() const { return size(); }

  virtual void broadcast(std::span<char> bytes, int root) = 0;
  // Every rank's bytes, of any lengths, by rank.
  virtual std::vector<std::string> allgather(const std::string& bytes) = 0;
  virtual std::int64_t allreduce_max(std::int64_t value) = 0;
  // 0, 1, 2... each to whichever rank asks first or, without a counter, to the ranks in turn.
  virtual std::int64_t take_ticket() = 0;
  virtual bool has_ticket_counter() const { return true; }
};

std::unique_ptr<Communicator> make_single_process();

// For as many threads of this process.
std::vector<std::unique_ptr<Communicator>> make_in_memory(int size);

// How many ranks mpirun or srun has started, of which this is one; 0 in a plain run.
int launched_ranks();

// MPI if there are several, which the destructor ends, and otherwise a single process.
std::unique_ptr<Communicator> join_launched_ranks();

}  // namespace qrcuda::sweep

// The entry point of the MPI module. The caller owns the result.
extern "C" [[gnu::visibility("default")]] qrcuda::sweep::Communicator* qrcuda_new_mpi();
