// The clusters that each row may choose among, and what each would cost it.
#pragma once

#include <optional>

#include "backend/session.hpp"
#include "backend/sketch/targets.hpp"
#include "kmeans/sizes/auction.hpp"

namespace nucleate::sizes {

class Offers {
 public:
  /// Whether the job is small enough for every row to be offered every cluster, at its exact cost.
  static bool are_complete(const Job& job);
  static std::size_t least_bytes(const Job& job);

  /// `free_loss` is the loss without limits.
  Offers(const Job& job, const Device& device, double free_loss, Workers& workers);

  std::size_t depth() const { return depth_; }

  /// Each row's present cluster, and then its best others at these prices. Costs are in a unit of
  /// their own.
  std::span<const Offer> list(MatrixView centers, const std::vector<std::int32_t>& labels,
                              std::span<const double> prices);

 private:
  /// Returns whether its records are fine enough for this loss a unit of weight.
  bool open_sketch(Sketch::Form form, const Device& device, double free_loss);
  void list_all(MatrixView centers, const std::vector<std::int32_t>& labels);

  const Job& job_;
  std::size_t depth_;
  Workers& workers_;
  Selection selection_;
  std::optional<Sketch> sketch_;
  std::optional<Targets> targets_;
  std::vector<std::uint32_t> all_rows_;
  Buffer<Offer> offers_;
};

}  // namespace nucleate::sizes
