// Problems of a batch that are on the card together. One launch serves a pass of each, with a block
// to a problem, or to each run of a larger one's rows.
#pragma once

#include <span>
#include <vector>

#include "backend/batch.hpp"
#include "backend/cuda/card.hpp"
#include "backend/cuda/lockstep.hpp"

namespace nucleate::cuda {

class Wave {
 public:
  /// On the card, and about as much on the host.
  static std::size_t bytes(const BatchProblem& problem);

  Wave(Card& card, const Batch& batch, std::span<const std::size_t> problems);

  void fit(const BatchSolver& solve);

 private:
  class Member;

  enum class Step { none, label, add_seeds, gains };
  /// What one problem asks for, and where its parts of the arrays start.
  struct Seat {
    Rows rows;
    std::size_t count;
    std::size_t first_row;
    std::size_t first_byte;
    Step step = Step::none;
    bool is_first = false;
    Matrix centers = {};
    std::vector<std::uint32_t> sampled_rows = {};
    std::vector<std::uint64_t> masses = {};
    std::size_t first_gain = 0;
  };

  void serve();
  /// Sends what the seats bring, and returns the blocks' work.
  std::vector<DirectByGroup::Group> plan_blocks();

  Card& card_;
  const Batch& batch_;
  std::span<const std::size_t> problems_;
  Lockstep lockstep_;
  std::vector<Seat> seats_;

  // Each array on the card has its twin on the host. The rows' twin goes once they are up.
  std::vector<std::byte> host_values_;
  std::vector<std::int32_t> host_labels_;
  std::vector<double> host_distances_;
  std::vector<Counter> host_gains_;
  Array<std::byte> values_;
  Array<std::int32_t> labels_;
  Array<double> distances_;
  Scratch<Counter> gains_;
  Scratch<double> centers_;
  Scratch<std::uint32_t> sampled_rows_;
  Scratch<std::uint64_t> masses_;
  Scratch<DirectByGroup::Group> blocks_;
  Counter* first_gain_ = nullptr;
};

}  // namespace nucleate::cuda
