#include "dataset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "io/column_choice.hpp"
#include "io/input.hpp"
#include "io/quote.hpp"
#include "io/text/records.hpp"
#include "kmedoids/metric_input.hpp"

namespace nucleate::cli {

Dataset::Dataset(const FitCommand& command, std::span<const std::string> paths, Metric metric) {
  if (command.scale != Scaling::Kind::none &&
      (command.distances || metric == Metric::gower || metric == Metric::haversine)) {
    reject("--scale has no meaning for ", command.distances ? "distances" : to_string(metric));
  }
  io::Wishes wishes = command.wishes;
  wishes.takes_text = metric == Metric::gower;
  const bool has_weight_file = command.weights == "-" || std::filesystem::exists(command.weights);
  if (!has_weight_file) wishes.weights = command.weights;
  if (command.distances) {
    if (paths.size() > 1) reject("a distance matrix must be one file, not ", paths.size());
    if (!wishes.weights.empty())
      reject("there is no file ", io::quote(wishes.weights), " of weights");
    table_ = io::read_distances(paths[0], wishes);
    costs_ = io::costs_in(table_);
    table_.columns = {.positions = std::vector<std::size_t>(costs_->sites()),
                      .file_cols = costs_->sites()};
    std::iota(table_.columns.positions.begin(), table_.columns.positions.end(), 0);
    for (std::size_t row = 0; !table_.side.empty() && row < input_rows(); ++row)
      table_.columns.names.push_back(name_of_row(row));
  } else {
    table_ = io::read_shards(paths, wishes);
    if (looks_like_distances(table_.values)) {
      table_.notices.emplace_back(
          "this looks like a distance matrix; if it is, use kmedoids --distances");
    }
  }
  print_notices(table_);
  weights_ = std::move(table_.weights);
  if (has_weight_file) read_weights(command.weights);
  if (table_.has_blanks && !costs_ && metric != Metric::gower) leave_out_blanks();
  scaling_ = Scaling::fit(points(), command.scale);
  if (command.scale != Scaling::Kind::none) copy_ = scaling_.apply(points());
}

void Dataset::read_weights(const std::string& path) {
  const io::Table table = io::read_table(path);
  print_notices(table);
  if (table.values.cols() != 1 && table.values.rows() != 1) {
    reject(path, ": weights need one column, not ", table.values.cols());
  }
  const Matrix weights(ElementType::float64, table.values);
  weights_.assign(weights.doubles().begin(), weights.doubles().end());
  if (weights_.size() != input_rows())
    reject(path, ": there are ", weights_.size(), " weights for ", input_rows(), " rows");
}

void Dataset::leave_out_blanks() {
  const MatrixView values = table_.values;
  std::vector<std::size_t> blanks(values.cols());
  for (std::size_t row = 0; row < values.rows(); ++row) {
    bool has_blank = !weights_.empty() && std::isnan(weights_[row]);
    for (std::size_t col = 0; col < values.cols(); ++col) {
      if (!std::isnan(values(row, col))) continue;
      ++blanks[col];
      has_blank = true;
    }
    (has_blank ? incomplete_ : complete_).push_back(row);
  }
  if (incomplete_.empty()) return;
  const auto worst = std::ranges::max_element(blanks);
  const std::string advice =
      concat("the column ", io::quote(io::name_of(table_.columns, worst - blanks.begin())), " has ",
             *worst, ", so --ignore it, or use kmedoids --metric gower");
  if (complete_.empty()) reject("every row has a blank; ", advice);
  if (incomplete_.size() > complete_.size())
    fmt::print(stderr, "nucleate: most rows have blanks; {}\n", advice);
  copy_ = gather_rows(values, complete_);
  if (weights_.empty()) return;
  for (std::size_t row = 0; row < complete_.size(); ++row) weights_[row] = weights_[complete_[row]];
  weights_.resize(complete_.size());
}

std::string Dataset::name_of_row(std::size_t row) const {
  auto column = std::ranges::find(table_.side, "id", &io::SideColumn::kind);
  if (column == table_.side.end())
    column = std::ranges::find(table_.side, "text", &io::SideColumn::kind);
  return column == table_.side.end() ? "" : io::text_of(column->cells[row]);
}

void print_notices(const io::Table& table) {
  for (const std::string& notice : table.notices) fmt::print(stderr, "nucleate: {}\n", notice);
}

}  // namespace nucleate::cli
