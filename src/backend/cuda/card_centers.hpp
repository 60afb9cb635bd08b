// The centres of a run of Lloyd and the sums behind them, which stay on the card between passes.
#pragma once

#include <array>

#include "backend/cuda/card.hpp"
#include "backend/session.hpp"

namespace nucleate::cuda {

class CardCenters {
 public:
  static std::size_t bytes(const Job& job, std::size_t record_size);

  CardCenters(Card& card, const Job& job, const SumFormat& format);

  /// Both say what would become of each centre. The list and the drifts are then of those moves.
  std::span<const CenterMove> propose(MatrixView centers);
  std::span<const CenterMove> propose_means();
  void accept();

  /// For scoring: doubles, if the rows are not screened.
  Rows rows() const;
  const std::uint32_t* moved() const { return moved_.data(); }
  const double* drift() const { return drift_.data(); }
  /// Brings down the last two sets that were accepted.
  void read(Matrix& centers, Matrix& previous);

  /// Sets the part of `state` by which kernels move rows between the sums.
  void open_sums(Labelling& state);
  /// Brings down those that changed.
  ClusterSums& sums();

 private:
  enum Age { kNext, kCurrent, kPrevious };

  Rows rows_at(Age age) const;
  std::span<const CenterMove> follow(const double* sums);

  Card& card_;
  const Job& job_;
  std::array<Array<std::byte>, 3> values_;  ///< By age.
  std::size_t accepted_ = 0;
  Array<double> widened_;
  Array<double> drift_;
  Array<std::uint32_t> moved_;
  Array<CenterMove> moves_;
  std::vector<CenterMove> host_moves_;
  Array<Counter> counter_;

  SumLayout layout_;
  Array<double> splitters_;
  Array<double> sums_;
  Array<std::uint32_t> is_changed_;
  Array<double> packed_sums_;
  ClusterSums host_sums_;
  bool is_host_behind_ = false;
};

}  // namespace nucleate::cuda
