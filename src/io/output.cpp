#include "io/output.hpp"

#include <array>
#include <charconv>
#include <filesystem>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "io/npy.hpp"
#include "io/quote.hpp"
#include "io/whole_file.hpp"

namespace nucleate::io {
namespace {

namespace fs = std::filesystem;

/// Quoted, and with an apostrophe before what a spreadsheet would run as a formula.
std::string csv_name(std::string_view name) {
  std::string cell = starts_like_formula(name) ? "\"'" : "\"";
  for (const char c : name) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

template <class T>
void write_array(const std::string& path, std::span<const T> values,
                 std::span<const std::size_t> shape, std::string_view csv_header) {
  WholeFile file(path);
  if (path.ends_with(".npy")) {
    file.append(npy_header(concat(std::is_integral_v<T> ? 'i' : 'f', sizeof(T)), shape));
    file.append({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  } else {
    file.append(csv_header);
    const std::size_t cols = values.size() / shape[0];
    std::array<char, 32> text{};
    for (std::size_t i = 0; i < values.size(); ++i) {
      // Text is read as doubles, so a float is written with the digits of its exact value.
      using Written = std::conditional_t<std::is_integral_v<T>, T, double>;
      char* end = std::to_chars(text.data(), &text.back(), static_cast<Written>(values[i])).ptr;
      *end++ = (i + 1) % cols == 0 ? '\n' : ',';
      file.append({text.data(), end});
    }
  }
  file.commit();
}

}  // namespace

void check_output(const std::string& path, std::span<const std::string> others) {
  if (fs::exists(path) && (!fs::is_regular_file(path) || access(path.c_str(), W_OK) != 0)) {
    reject("cannot write ", path, ": it is not a writable file");
  }
  const auto resolved = [](const std::string& p) { return fs::weakly_canonical(fs::absolute(p)); };
  for (const std::string& other : others) {
    std::error_code not_a_path;  // A pipe, say.
    if (fs::equivalent(path, other, not_a_path) ||
        (!fs::exists(other) && resolved(path) == resolved(other))) {
      reject("will not write ", path, ": it is also an input or another output");
    }
  }
  const WholeFile trial(path);
}

void write_matrix(const std::string& path, const Matrix& matrix,
                  std::span<const std::string> columns) {
  std::string header;
  for (const std::string& name : columns) header += csv_name(name) + ',';
  if (!header.empty()) header.back() = '\n';
  with_element_type(matrix.type(), [&]<class T>(T) {
    write_array<T>(path, {row_of<T>(matrix, 0), matrix.rows() * matrix.cols()},
                   std::array{matrix.rows(), matrix.cols()}, header);
  });
}

void write_labels(const std::string& path, std::span<const std::int32_t> labels,
                  const std::string& column) {
  write_array(path, labels, std::array{labels.size()}, column + '\n');
}

}  // namespace nucleate::io
