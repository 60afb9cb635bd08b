#include "dataset.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <print>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "io/column_choice.hpp"
#include "io/input.hpp"
#include "io/quote.hpp"
#include "io/shards.hpp"
#include "io/text/records.hpp"
#include "kmedoids/metric_input.hpp"
#include "outcome.hpp"

namespace nucleate::cli {

Dataset::Dataset(const FitCommand& command, std::span<const std::string> paths, Metric metric) {
  if (command.scale != Scaling::Kind::none &&
      (command.distances || metric == Metric::gower || metric == Metric::haversine)) {
    reject("--scale has no meaning for ", command.distances ? "distances" : to_string(metric));
  }
  io::Wishes wishes = wishes_for(command, paths);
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
    std::ranges::iota(table_.columns.positions, 0);
    for (std::size_t row = 0; !table_.side.empty() && row < input_rows(); ++row)
      table_.columns.names.push_back(name_of_row(row));
  } else {
    table_ = io::read_shards(paths, wishes, command.peers);
    if (command.peers.is_alone() && looks_like_distances(table_.values)) {
      table_.notices.emplace_back(
          "this looks like a distance matrix; if it is, use kmedoids --distances");
    }
  }
  print_notices(table_);
  peers_ = command.peers.holding(input_rows());
  take_first_ranks_columns();
  points_ = table_.values;
  weights_ = std::move(table_.weights);
  if (has_weight_file) read_weights(command.weights);
  if (peers_.any(table_.has_blanks) && !costs_ && metric != Metric::gower) leave_out_blanks();
  if (command.scale != Scaling::Kind::none) scale(command);
}

/// A rank without rows still needs them, to read its options by.
void Dataset::take_first_ranks_columns() {
  if (peers_.is_alone()) return;
  Columns& columns = table_.columns;
  const auto own =
      peers_.rank() == 0 ? Json{columns.names, columns.positions, columns.file_cols} : Json();
  const std::vector<std::uint8_t> bytes = Json::to_cbor(own);
  const Json first =
      Json::from_cbor(peers_.gather(std::string(bytes.begin(), bytes.end())).front());
  columns = {first[0], first[1], first[2]};
  if (input_rows() == 0)
    table_.values = {nullptr, ElementType::float32, 0, columns.positions.size()};
}

void Dataset::scale(const FitCommand& command) {
  scaling_ = Scaling::fit(points_, command.scale, peers_.communicator());
  constexpr std::size_t kWorthACopy = 1 << 30;
  const bool is_copied = points_.is_plain() && command.execution.max_memory == 0 &&
                         points_.rows() * row_bytes_of(points_) <= kWorthACopy;
  points_ =
      is_copied ? (copy_ = scaling_.apply(points_)).view() : scaled_.emplace(points_, scaling_);
}

void Dataset::read_weights(const std::string& path) {
  const io::Table table = io::read_table(path);
  print_notices(table);
  if (table.values.cols() != 1 && table.values.rows() != 1) {
    reject(path, ": weights need one column, not ", table.values.cols());
  }
  const std::size_t count = table.values.rows() * table.values.cols();
  if (count != peers_.all_rows(input_rows()))
    reject(path, ": there are ", count, " weights for ", peers_.all_rows(input_rows()), " rows");
  const bool is_column = table.values.cols() == 1;
  const Matrix weights(
      ElementType::float64,
      is_column ? slice(table.values, peers_.first_row(), input_rows()) : table.values);
  const auto own = weights.doubles().subspan(is_column ? 0 : peers_.first_row(), input_rows());
  weights_.assign(own.begin(), own.end());
}

void Dataset::leave_out_blanks() {
  const MatrixView values = table_.values;
  std::vector<std::size_t> blanks(values.cols());
  for (std::size_t row = 0; row < values.rows(); ++row) {
    bool has_blank = !weights_.empty() && std::isnan(weights_[row]);
    const MatrixView own(fetch_row(values, row), values.type(), 1, values.cols());
    for (std::size_t col = 0; col < values.cols(); ++col) {
      if (!std::isnan(own(0, col))) continue;
      ++blanks[col];
      has_blank = true;
    }
    (has_blank ? incomplete_ : complete_).push_back(row);
  }
  for (const std::size_t row : incomplete_) all_incomplete_.push_back(peers_.first_row() + row);
  all_incomplete_ = peers_.join(std::move(all_incomplete_));
  if (all_incomplete_.empty()) return;
  peers_.add_up(blanks);
  const auto worst = std::ranges::max_element(blanks);
  const std::string advice =
      concat("the column ", io::quote(io::name_of(table_.columns, worst - blanks.begin())), " has ",
             *worst, ", so --ignore it, or use kmedoids --metric gower");
  if (all_rows() == 0) reject("every row has a blank; ", advice);
  if (all_incomplete_.size() > all_rows() && peers_.rank() == 0)
    std::println(stderr, "nucleate: most rows have blanks; {}", advice);
  points_ = copy_ = gather_rows(values, complete_);
  if (weights_.empty()) return;
  for (std::size_t row = 0; row < complete_.size(); ++row) weights_[row] = weights_[complete_[row]];
  weights_.resize(complete_.size());
}

std::size_t Dataset::input_number(std::size_t row) const {
  // The i-th incomplete row has its number less i complete ones before it.
  const auto is_before = [&](const std::size_t& gap) {
    return gap - static_cast<std::size_t>(&gap - all_incomplete_.data()) <= row;
  };
  return row + (std::ranges::partition_point(all_incomplete_, is_before) - all_incomplete_.begin());
}

std::string Dataset::name_of_row(std::size_t row) const {
  auto column = std::ranges::find(table_.side, "id", &io::SideColumn::kind);
  if (column == table_.side.end())
    column = std::ranges::find(table_.side, "text", &io::SideColumn::kind);
  return column == table_.side.end() ? "" : io::text_of(column->cells[row]);
}

io::Wishes wishes_for(const InputCommand& command, std::span<const std::string> paths) {
  std::uintmax_t bytes = 0;
  for (const std::string& path : paths) {
    std::error_code no_size;
    const std::uintmax_t own = std::filesystem::file_size(path, no_size);
    if (!no_size) bytes += own;
  }
  io::Wishes wishes = command.wishes;
  wishes.streams = command.execution.max_memory != 0 && bytes > command.execution.max_memory;
  return wishes;
}

void print_notices(const io::Table& table) {
  for (const std::string& notice : table.notices) std::println(stderr, "nucleate: {}", notice);
}

}  // namespace nucleate::cli
