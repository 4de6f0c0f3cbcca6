#include <mpi.h>

#include <exception>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "hosts/sweep/communicator.hpp"

namespace qrcuda::sweep {
namespace {

// An error in MPI ends the whole job, which is its default.
class Mpi : public Communicator {
 public:
  Mpi() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank_);
    MPI_Comm_size(machine, &local_size_);
    MPI_Comm_free(&machine);
    open_ticket_counter();
  }
  Mpi(const Mpi&) = delete;
  Mpi& operator=(const Mpi&) = delete;
  // After an error the others may never come, and leaving without a word makes mpirun end them.
  ~Mpi() override {
    if (std::uncaught_exceptions() > 0) return;
    if (has_ticket_counter()) MPI_Win_free(&tickets_);
    MPI_Finalize();
  }

  std::string name() const override {
    std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    return text.substr(0, text.find_first_of(std::string(",\n\0", 3)));
  }
  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int local_rank() const override { return local_rank_; }
  int local_size() const override { return local_size_; }

  void broadcast(std::span<char> bytes, int root) override {
    MPI_Bcast(bytes.data(), fitted(bytes.size()), MPI_BYTE, root, MPI_COMM_WORLD);
  }

  std::vector<std::string> allgather(const std::string& bytes) override {
    const int own = fitted(bytes.size());
    std::vector<int> lengths(size_);
    MPI_Allgather(&own, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::string joined(fitted(std::accumulate(lengths.begin(), lengths.end(), size_t{0})), '\0');
    std::vector<int> starts(size_);
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    MPI_Allgatherv(bytes.data(), own, MPI_BYTE, joined.data(), lengths.data(), starts.data(),
                   MPI_BYTE, MPI_COMM_WORLD);
    std::vector<std::string> all(size_);
    for (int rank = 0; rank < size_; ++rank) all[rank] = joined.substr(starts[rank], lengths[rank]);
    return all;
  }

  std::int64_t allreduce_max(std::int64_t value) override {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    return value;
  }

  bool has_ticket_counter() const override { return tickets_ != MPI_WIN_NULL; }

  std::int64_t take_ticket() override {
    if (!has_ticket_counter()) return rank_ + size_ * own_tickets_++;
    const std::int64_t one = 1;
    std::int64_t ticket = 0;
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, tickets_);
    MPI_Fetch_and_op(&one, &ticket, MPI_INT64_T, 0, 0, MPI_SUM, tickets_);
    MPI_Win_unlock(0, tickets_);
    return ticket;
  }

 private:
  // It is on rank 0, and the others advance it without that rank's help. Open MPI over plain TCP
  // often has no such one-sided communication.
  void open_ticket_counter() {
    std::int64_t* counter = nullptr;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int is_open = MPI_Win_allocate(sizeof *counter, sizeof *counter, MPI_INFO_NULL, MPI_COMM_WORLD,
                                   &counter, &window) == MPI_SUCCESS;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Allreduce(MPI_IN_PLACE, &is_open, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (is_open == 0) return;
    tickets_ = window;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank_, 0, tickets_);
    *counter = 0;
    MPI_Win_unlock(rank_, tickets_);
    MPI_Barrier(MPI_COMM_WORLD);
  }

  static int fitted(size_t bytes) {
    if (bytes <= size_t(std::numeric_limits<int>::max())) return static_cast<int>(bytes);
    throw std::length_error(
        "the ranks have over 2 GB to exchange; lower --staleness, or print less");
  }

  int rank_ = 0, size_ = 1, local_rank_ = 0, local_size_ = 1;
  MPI_Win tickets_ = MPI_WIN_NULL;
  std::int64_t own_tickets_ = 0;
};

}  // namespace
}  // namespace qrcuda::sweep

qrcuda::sweep::Communicator* qrcuda_new_mpi() { return new qrcuda::sweep::Mpi; }
