// A command's input, made ready to fit: without the rows that have blanks, and scaled. Of several
// ranks, each has its own rows.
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
  MatrixView points() const { return points_; }
  std::span<const double> weights() const { return weights_; }
  std::size_t rows() const { return input_rows() - incomplete_.size(); }
  std::size_t input_row(std::size_t row) const { return complete_.empty() ? row : complete_[row]; }

  /// The input rows that were left out.
  const std::vector<std::size_t>& incomplete() const { return incomplete_; }

  // Over all the ranks.
  const Peers& input_peers() const { return peers_; }
  const std::vector<std::size_t>& all_incomplete() const { return all_incomplete_; }
  std::size_t all_rows() const { return peers_.all_rows(input_rows()) - all_incomplete_.size(); }
  /// From a row's number in the fit to that in the input.
  std::size_t input_number(std::size_t row) const;

  /// An input row's identifier, or nothing.
  std::string name_of_row(std::size_t row) const;

 private:
  void read_weights(const std::string& path);
  void leave_out_blanks();
  void scale(const FitCommand& command);
  void take_first_ranks_columns();

  io::Table table_;
  std::optional<CostMatrix> costs_;
  std::vector<double> weights_;
  std::vector<std::size_t> complete_;
  std::vector<std::size_t> incomplete_;
  Scaling scaling_;
  Peers peers_;
  std::vector<std::size_t> all_incomplete_;
  Matrix copy_;
  std::optional<ScaledRows> scaled_;
  MatrixView points_;
};

/// The command's, with arrays streamed if the files are larger than its memory.
io::Wishes wishes_for(const InputCommand& command, std::span<const std::string> paths);

void print_notices(const io::Table& table);

}  // namespace nucleate::cli
