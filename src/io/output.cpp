#include "io/output.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "io/quote.hpp"
#include "io/text/numbers.hpp"
#include "io/text/records.hpp"
#include "io/vectors/npy.hpp"

namespace nucleate::io {
namespace {

namespace fs = std::filesystem;

/// With an apostrophe before what a spreadsheet would run as a formula, and in quotes if it could
/// be cut in two.
std::string csv_cell(std::string_view text) {
  const bool is_formula =
      starts_like_formula(text) && !(text[0] == '-' && whole_number(text.substr(1)));
  if (!is_formula && text.find_first_of(",;\t\"\r\n") == text.npos && !text.starts_with('#'))
    return std::string(text);
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

template <class Number>
std::string as_text(Number number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), &text.back(), number).ptr};
}

std::string list_header(std::size_t rows) { return npy_header("i4", std::array{rows}); }

std::string csv_header(const std::string& name, std::span<const SideColumn> side) {
  std::string line;
  for (const SideColumn& column : side) {
    if (!column.cells.empty())
      line += csv_cell(column.name == name ? "input " + name : column.name) + ',';
  }
  return line + name + '\n';
}

/// `row` is that of the side columns.
void add_line(std::string& bytes, std::int32_t number, std::span<const SideColumn> side,
              std::size_t row) {
  for (const SideColumn& column : side) {
    if (!column.cells.empty()) bytes += csv_cell(text_of(column.cells[row])) + ',';
  }
  bytes += as_text(number);
  bytes += '\n';
}

}  // namespace

void check_outputs(const std::vector<std::string>& outputs, std::vector<std::string> inputs) {
  const auto resolved = [](const std::string& p) { return fs::weakly_canonical(fs::absolute(p)); };
  std::erase(inputs, "");
  std::ranges::replace(inputs, "-", "/dev/stdin");
  for (const std::string& path : outputs) {
    if (path.empty()) continue;
    if (fs::exists(path) && (!fs::is_regular_file(path) || access(path.c_str(), W_OK) != 0)) {
      reject("cannot write ", path, ": it is not a writable file");
    }
    for (const std::string& other : inputs) {
      std::error_code not_a_path;  // A pipe, say.
      if (fs::equivalent(path, other, not_a_path) ||
          (!fs::exists(other) && resolved(path) == resolved(other))) {
        reject("will not write ", path, ": it is also an input or another output");
      }
    }
    const WholeFile trial(path);
    inputs.push_back(path);
  }
}

void write_matrix(WholeFile& file, const std::string& path, const Matrix& matrix,
                  const Columns& columns) {
  if (path.ends_with(".npy")) {
    file.append(
        npy_header(concat('f', size_of(matrix.type())), std::array{matrix.rows(), matrix.cols()}));
    return file.append(
        {static_cast<const char*>(matrix.data()), matrix.rows() * row_bytes_of(matrix)});
  }
  const auto end_of = [&](std::size_t col) { return col + 1 == matrix.cols() ? "\n" : ","; };
  for (std::size_t col = 0; col < columns.names.size(); ++col)
    file.append(csv_cell(columns.names[col]) + end_of(col));
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (std::size_t col = 0; col < matrix.cols(); ++col) {
      // Text is read as doubles, so a float is written with the digits of its exact value.
      const double value = matrix(row, col);
      if (std::isnan(value))
        file.append("NA");
      else if (!columns.categories.contains(col))
        file.append(as_text(value));
      else
        file.append(csv_cell(columns.categories.at(col)[static_cast<std::size_t>(value)]));
      file.append(end_of(col));
    }
  }
}

void write_medoids(WholeFile& file, const std::string& path, std::span<const std::size_t> rows,
                   std::span<const SideColumn> side) {
  const bool is_npy = path.ends_with(".npy");
  std::string bytes = is_npy ? list_header(rows.size()) : csv_header("medoid", side);
  for (const std::size_t row : rows) {
    const auto number = static_cast<std::int32_t>(row);
    if (is_npy) {
      bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    } else {
      add_line(bytes, number, side, row);
    }
  }
  file.append(bytes);
}

void LabelWriter::append(std::span<const std::int32_t> labels, std::span<const SideColumn> side) {
  const bool writes = peers_.rank() == 0;
  if (writes && rows_ == 0) file_->append(is_npy_ ? list_header(0) : csv_header("cluster", side));
  const std::vector<std::size_t> counts = peers_.one_each(labels.size());
  constexpr std::size_t kRun = 1 << 14;
  for (std::size_t rank = 0; rank < counts.size(); rows_ += counts[rank++]) {
    for (std::size_t first = 0; first < counts[rank]; first += kRun) {
      std::string bytes;
      const std::size_t end = rank == peers_.rank() ? std::min(first + kRun, counts[rank]) : first;
      if (is_npy_ && end > first) {
        bytes.assign(reinterpret_cast<const char*>(&labels[first]),
                     (end - first) * sizeof labels[0]);
      }
      for (std::size_t row = first; !is_npy_ && row < end; ++row)
        add_line(bytes, labels[row], side, row);
      if (!peers_.is_alone()) bytes = std::move(peers_.gather(bytes)[rank]);
      if (writes) file_->append(bytes);
    }
  }
  // Its padding gives the header one length for any count.
  if (writes && is_npy_) file_->rewrite_start(list_header(rows_));
}

}  // namespace nucleate::io
