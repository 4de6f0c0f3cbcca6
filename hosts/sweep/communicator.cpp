#include "hosts/sweep/communicator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <barrier>

#include "core/support/error.hpp"
#include "core/support/module.hpp"

namespace qrcuda::sweep {
namespace {

class SingleProcess : public Communicator {
 public:
  std::string name() const override { return "single process"; }
  int rank() const override { return 0; }
  int size() const override { return 1; }
  void broadcast(std::span<char> /*bytes*/, int /*root*/) override {}
  std::vector<std::string> allgather(const std::string& bytes) override { return {bytes}; }
  std::int64_t allreduce_max(std::int64_t value) override { return value; }
  std::int64_t take_ticket() override { return tickets_++; }

 private:
  std::int64_t tickets_ = 0;
};

class InMemory : public Communicator {
 public:
  struct Board {
    explicit Board(int size) : posts(size), meeting(size) {}

    std::vector<std::string_view> posts;  // By rank.
    std::barrier<> meeting;
    std::atomic<std::int64_t> tickets = 0;
  };

  InMemory(std::shared_ptr<Board> board, int rank) : board_(std::move(board)), rank_(rank) {}

  std::string name() const override { return "threads in memory"; }
  int rank() const override { return rank_; }
  int size() const override { return static_cast<int>(board_->posts.size()); }

  void broadcast(std::span<char> bytes, int root) override {
    exchange({bytes.data(), bytes.size()}, [&] {
      if (rank_ != root) board_->posts[root].copy(bytes.data(), bytes.size());
    });
  }

  std::vector<std::string> allgather(const std::string& bytes) override {
    std::vector<std::string> all;
    exchange(bytes, [&] { all.assign(board_->posts.begin(), board_->posts.end()); });
    return all;
  }

  std::int64_t allreduce_max(std::int64_t value) override {
    for (const std::string& text : allgather(std::to_string(value))) {
      value = std::max<std::int64_t>(value, std::stoll(text));
    }
    return value;
  }

  std::int64_t take_ticket() override { return board_->tickets++; }

 private:
  template <class Read>
  void exchange(std::string_view post, const Read& read) {
    board_->posts[rank_] = post;
    board_->meeting.arrive_and_wait();
    read();
    board_->meeting.arrive_and_wait();
  }

  std::shared_ptr<Board> board_;
  int rank_;
};

}  // namespace

std::unique_ptr<Communicator> make_single_process() { return std::make_unique<SingleProcess>(); }

std::vector<std::unique_ptr<Communicator>> make_in_memory(int size) {
  const auto board = std::make_shared<InMemory::Board>(size);
  std::vector<std::unique_ptr<Communicator>> ranks(size);
  for (int rank = 0; rank < size; ++rank) ranks[rank] = std::make_unique<InMemory>(board, rank);
  return ranks;
}

int launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* count = std::getenv(name)) return std::atoi(count);
  }
  // Only srun sets this, unlike SLURM_NTASKS. In its interactive shell a command runs just once.
  const char* count = std::getenv("SLURM_STEP_NUM_TASKS");
  return count == nullptr || std::getenv("SLURM_PTY_PORT") != nullptr ? 0 : std::atoi(count);
}

// Without MPI each of the processes would do the whole sweep, into the same file.
std::unique_ptr<Communicator> join_launched_ranks() {
  const int ranks = launched_ranks();
  if (ranks <= 1) return make_single_process();
  if (QRCUDA_HAS_MPI == 0) throw InputError("this build has no MPI, so it cannot share a sweep");
  std::unique_ptr<Communicator> joined(reinterpret_cast<decltype(&qrcuda_new_mpi)>(
      module_symbol("libqrcuda_mpi.so", "qrcuda_new_mpi"))());
  if (joined->size() != ranks) {
    throw InputError(fmt::format("{} processes were started, but MPI sees {}; use the mpirun of {}",
                                 ranks, joined->size(), joined->name()));
  }
  return joined;
}

}  // namespace qrcuda::sweep
