// A command's input, made ready to fit: without the rows that have blanks, and scaled.
#pragma once

#include <optional>

#include "commands.hpp"
#include "io/table.hpp"

namespace nucleate::cli {

class Dataset {
 public:
  /// `paths` are the command's, expanded.
  Dataset(const FitCommand& command, std::span<const std::string> paths, Metric metric);

  /// All the rows, in their own units.
  const io::Table& table() const { return table_; }
  const Scaling& scaling() const { return scaling_; }
  /// Instead of points, for a distance matrix.
  const std::optional<CostMatrix>& costs() const { return costs_; }
  std::size_t input_rows() const { return costs_ ? costs_->clients() : table_.values.rows(); }

  // The rows of the fit.
  MatrixView points() const { return copy_.rows() > 0 ? copy_.view() : table_.values; }
  std::span<const double> weights() const { return weights_; }
  std::size_t rows() const { return input_rows() - incomplete_.size(); }
  std::size_t input_row(std::size_t row) const { return complete_.empty() ? row : complete_[row]; }

  /// The input rows that were left out.
  const std::vector<std::size_t>& incomplete() const { return incomplete_; }
  /// An input row's identifier, or nothing.
  std::string name_of_row(std::size_t row) const;

 private:
  void read_weights(const std::string& path);
  void leave_out_blanks();

  io::Table table_;
  std::optional<CostMatrix> costs_;
  std::vector<double> weights_;
  std::vector<std::size_t> complete_;
  std::vector<std::size_t> incomplete_;
  Scaling scaling_;
  Matrix copy_;
};

void print_notices(const io::Table& table);

}  // namespace nucleate::cli
