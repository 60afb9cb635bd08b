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
#include "io/whole_file.hpp"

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
void append_number(WholeFile& file, Number number) {
  std::array<char, 32> text{};
  file.append({text.data(), std::to_chars(text.data(), &text.back(), number).ptr});
}

template <class T>
void write_npy(const std::string& path, std::span<const T> values,
               std::span<const std::size_t> shape) {
  WholeFile file(path);
  file.append(npy_header(concat(std::is_integral_v<T> ? 'i' : 'f', sizeof(T)), shape));
  file.append({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  file.commit();
}

/// `row_of` tells which row of the side columns goes with each number.
template <class RowOf>
void write_numbers(const std::string& path, const std::string& name,
                   std::span<const std::int32_t> numbers, std::span<const SideColumn> side,
                   const RowOf& row_of) {
  if (path.ends_with(".npy")) return write_npy(path, numbers, std::array{numbers.size()});
  WholeFile file(path);
  for (const SideColumn& column : side) {
    if (!column.cells.empty())
      file.append(csv_cell(column.name == name ? "input " + name : column.name) + ',');
  }
  file.append(name + '\n');
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    for (const SideColumn& column : side) {
      if (!column.cells.empty()) file.append(csv_cell(text_of(column.cells[row_of(i)])) + ',');
    }
    append_number(file, numbers[i]);
    file.append("\n");
  }
  file.commit();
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

void write_matrix(const std::string& path, const Matrix& matrix, const Columns& columns) {
  if (path.ends_with(".npy")) {
    return with_element_type(matrix.type(), [&]<class T>(T) {
      write_npy<T>(path, {row_of<T>(matrix, 0), matrix.rows() * matrix.cols()},
                   std::array{matrix.rows(), matrix.cols()});
    });
  }
  WholeFile file(path);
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
        append_number(file, value);
      else
        file.append(csv_cell(columns.categories.at(col)[static_cast<std::size_t>(value)]));
      file.append(end_of(col));
    }
  }
  file.commit();
}

void write_labels(const std::string& path, std::span<const std::int32_t> labels,
                  std::span<const SideColumn> side) {
  write_numbers(path, "cluster", labels, side, std::identity());
}

void write_medoids(const std::string& path, std::span<const std::size_t> rows,
                   std::span<const SideColumn> side) {
  write_numbers(path, "medoid", std::vector<std::int32_t>(rows.begin(), rows.end()), side,
                [&](std::size_t i) { return rows[i]; });
}

}  // namespace nucleate::io
