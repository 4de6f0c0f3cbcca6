#include "hosts/sweep/rounds.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <future>
#include <map>
#include <utility>

#include "core/support/stopwatch.hpp"
#include "hosts/sweep/route_notes.hpp"

namespace qrcuda::sweep {
namespace {

// Numbers, one after another; all ranks run the same program.
struct Packet {
  template <class T>
  void put(std::span<const T> items) {
    put(items.size());
    bytes.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
  }
  void put(std::uint64_t number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  std::string bytes;
};

struct Unpacker {
  std::uint64_t number() {
    std::uint64_t value = 0;
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(&value), sizeof value));
    return value;
  }
  template <class T>
  std::vector<T> items() {
    std::vector<T> all(number());
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(all.data()), all.size() * sizeof(T)));
    return all;
  }
  std::string text() {
    const std::vector<char> letters = items<char>();
    return {letters.begin(), letters.end()};
  }
  bool has_more() const { return !rest.empty(); }

  std::string_view rest;
};

void put_chunk(const Chunk& chunk, Packet& packet) {
  packet.put(chunk.first);
  packet.put<Status>(chunk.statuses);
  packet.put<Route>(chunk.routes);
  packet.put<double>(chunk.inputs);
  packet.put<double>(chunk.results);
}

Chunk take_chunk(Unpacker& packet) {
  Chunk chunk{static_cast<std::int64_t>(packet.number()),
              packet.items<Status>(),
              packet.items<Route>(),
              packet.items<double>(),
              {},
              packet.items<double>()};
  chunk.results = chunk.own_results;
  return chunk;
}

// A rank's chunks are not neighbours, so each begins far from a solved point. Where there are
// plenty, they are made longer; where there are few, short enough to leave each rank some.
std::int64_t choose_chunk(std::int64_t wanted, std::int64_t scenarios, int ranks) {
  const std::int64_t share = scenarios / ranks + 1;
  return ranks > 1 && share >= 16 * wanted ? 2 * wanted : std::min(wanted, share);
}

class Rank {
 public:
  Rank(const Rounds& rounds, plugin::Sweep& solver, Communicator& ranks, ChunkSink& sink,
       Summary& summary)
      : rounds_(rounds),
        solver_(solver),
        ranks_(ranks),
        sink_(sink),
        summary_(summary),
        first_(summary.finished),
        chunk_size_(choose_chunk(ranks.allreduce_max(solver.status().chunk),
                                 rounds.cases.count() - first_, ranks.size())),
        chunk_count_((rounds.cases.count() - first_ + chunk_size_ - 1) / chunk_size_),
        most_per_round_(ranks.size() == 1 ? 1 : rounds.staleness + std::int64_t{1}) {}

  void run() && {
    // Half of what the ranks may do, so that a quick one can make up for a slow one.
    const std::int64_t per_round = ranks_.size() * ((most_per_round_ + 1) / 2);
    for (bool is_stopped = false; next_chunk_ < chunk_count_ && !is_stopped;) {
      const Packet own = work(std::min(next_chunk_ + per_round, chunk_count_));
      const std::vector<std::string> all = ranks_.allgather(own.bytes);
      for (int rank = 0; rank < ranks_.size(); ++rank) {
        if (receive({all[rank]}, rank)) is_stopped = true;
      }
      deliver();
    }
    if (delivery_.valid()) delivery_.get();
    std::ranges::move(route_notes_.notes(), std::back_inserter(summary_.notes));
  }

 private:
  // It ends before the first scenario that was interrupted.
  void solve(std::int64_t first, std::int64_t last, Chunk& chunk) {
    const auto resize = [&](size_t count) {
      chunk.statuses.resize(count);
      chunk.routes.resize(count);
      chunk.inputs.resize(count * rounds_.cases.inputs().size());
      double* const place = sink_.place_of_results(first);
      const size_t size = count * rounds_.result_count;
      if (place == nullptr) chunk.own_results.resize(size);
      chunk.results = {place != nullptr ? place : chunk.own_results.data(), size};
    };
    chunk.first = first;
    resize(std::min(last, rounds_.cases.count()) - first);
    rounds_.cases.fill(first, chunk.inputs);
    solver_.solve(chunk.inputs, chunk.statuses, chunk.routes, chunk.results);
    resize(std::ranges::find(chunk.statuses, Status::Interrupted) - chunk.statuses.begin());
  }

  bool is_cut_short(const Chunk& chunk) const {
    return std::ssize(chunk.statuses) < std::min(chunk_size_, rounds_.cases.count() - chunk.first);
  }

  // Where the paths begin must not depend on which scenarios fall to this process. So it goes
  // through the earlier ones, for as long as they bear on that.
  void catch_up(std::int64_t last) {
    constexpr std::int64_t stride = 16;
    for (; caught_up_ < last && !should_stop(); caught_up_ += stride) {
      const plugin::Sweep::Status status = solver_.status();
      if (!status.lacks_base && !status.is_chained) break;
      solve(caught_up_, std::min(caught_up_ + stride, last), spare_);
    }
    caught_up_ = last + chunk_size_;
  }

  bool should_stop() const { return rounds_.should_stop && rounds_.should_stop(); }

  // A ticket beyond this round's chunks is kept for the next.
  Packet work(std::int64_t limit) {
    Packet chunks;
    bool is_stopped = false;
    for (std::int64_t done = 0; done < most_per_round_ && !is_stopped && !should_stop(); ++done) {
      if (!ticket_) ticket_ = ranks_.take_ticket();
      if (*ticket_ >= limit) break;
      const std::int64_t first = first_ + *std::exchange(ticket_, std::nullopt) * chunk_size_;
      catch_up(first);
      Chunk& chunk = waiting_[first] = std::move(spare_);
      solve(first, first + chunk_size_, chunk);
      is_stopped = is_cut_short(chunk);
      if (ranks_.size() > 1) put_chunk(chunk, chunks);
    }
    Packet packet;
    packet.put(is_stopped || should_stop() ? 1 : 0);
    packet.put(chunks.bytes.empty() ? std::span<const double>{} : solver_.latest_start());
    packet.bytes += chunks.bytes;
    return packet;
  }

  // Returns whether that rank was told to stop.
  bool receive(Unpacker packet, int rank) {
    const bool is_stopped = packet.number() != 0;
    if (rank == ranks_.rank()) return is_stopped;
    if (const std::vector<double> start = packet.items<double>(); !start.empty())
      solver_.add_start(start);
    while (packet.has_more()) {
      Chunk chunk = take_chunk(packet);
      waiting_[chunk.first] = std::move(chunk);
    }
    return is_stopped;
  }

  // A chunk that was cut short is the last.
  void deliver() {
    for (; waiting_.contains(first_ + next_chunk_ * chunk_size_); ++next_chunk_) {
      if (delivery_.valid()) delivery_.get();
      spare_ = std::exchange(
          delivered_, std::move(waiting_.extract(first_ + next_chunk_ * chunk_size_).mapped()));
      delivery_ = std::async(rounds_.overlaps ? std::launch::async : std::launch::deferred,
                             [this] { hand_over(delivered_); });
      if (!rounds_.overlaps) delivery_.get();
      if (is_cut_short(delivered_)) return;
    }
  }

  void hand_over(const Chunk& chunk) {
    route_notes_.add(chunk.first, chunk.statuses, chunk.routes);
    summary_.finished += std::ssize(chunk.statuses);
    summary_.converged += std::ranges::count(chunk.statuses, Status::Converged);
    sink_.take(chunk, rounds_.cases);
  }

  const Rounds& rounds_;
  plugin::Sweep& solver_;
  Communicator& ranks_;
  ChunkSink& sink_;
  Summary& summary_;
  std::int64_t first_, chunk_size_, chunk_count_, most_per_round_;
  std::int64_t next_chunk_ = 0;  // To deliver.
  std::int64_t caught_up_ = 0;   // The scenario after the last that this process has solved.
  RouteNotes route_notes_;
  std::optional<std::int64_t> ticket_;
  std::map<std::int64_t, Chunk> waiting_;  // By its first scenario.
  Chunk spare_;                            // For its memory.
  Chunk delivered_;
  std::future<void> delivery_;  // Of that one. It is last, so that it is waited for first.
};

void put_work(const scenarios::Work& work, Packet& packet) {
  packet.put<std::int64_t>(std::array{work.factorizations, work.residual_passes, work.bytes});
  packet.put(work.seconds.size());
  for (const auto& [phase, seconds] : work.seconds) {
    packet.put<char>(phase);
    packet.put(std::bit_cast<std::uint64_t>(seconds));
  }
}

scenarios::Work take_work(Unpacker& packet) {
  const std::vector<std::int64_t> counts = packet.items<std::int64_t>();
  scenarios::Work work{counts[0], counts[1], counts[2]};
  for (std::uint64_t left = packet.number(); left > 0; --left) {
    const std::string phase = packet.text();
    work.seconds[phase] = std::bit_cast<double>(packet.number());
  }
  return work;
}

void gather_status(const plugin::Sweep::Status& own, Communicator& ranks, Summary& summary) {
  Packet packet;
  packet.put(own.solved_alone);
  packet.put(own.is_on_gpu ? 1 : 0);
  put_work(own.work, packet);
  for (const std::string& note : own.notes) packet.put<char>(note);
  for (const std::string& bytes : ranks.allgather(packet.bytes)) {
    Unpacker theirs{bytes};
    summary.solved_alone += static_cast<std::int64_t>(theirs.number());
    if (theirs.number() != 0) summary.is_on_gpu = true;
    summary.work += take_work(theirs);
    while (theirs.has_more()) {
      const std::string note = theirs.text();
      if (std::ranges::count(summary.notes, note) == 0) summary.notes.push_back(note);
    }
  }
}

}  // namespace

void run_rounds(const Rounds& rounds, plugin::Sweep& solver, Communicator& ranks, ChunkSink& sink,
                Summary& summary) {
  summary.scenarios = rounds.cases.count();
  summary.ranks = ranks.size();
  Rank rank(rounds, solver, ranks, sink, summary);
  const ScopedTimer timer(summary.sweep_seconds);
  std::move(rank).run();
  gather_status(solver.status(), ranks, summary);
  if (!ranks.has_ticket_counter()) {
    summary.notes.emplace_back(
        "This MPI set-up has no one-sided communication, so the ranks took equal shares, and the "
        "slowest set the pace.");
  }
}

}  // namespace qrcuda::sweep
