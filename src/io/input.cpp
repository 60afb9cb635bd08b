#include "io/input.hpp"

#include <glob.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "io/gzip.hpp"
#include "io/quote.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text_distances.hpp"
#include "io/text/text_table.hpp"
#include "io/vectors/formats.hpp"
#include "io/vectors/npy.hpp"

namespace nucleate::io {
namespace {

namespace fs = std::filesystem;

std::string shown_name(const std::string& path) {
  return path == "-" ? "standard input" : printable(path);
}

std::string ending_of(const fs::path& path) {
  const std::string ending = lower_case(path.extension().string());
  return ending == ".gz" ? lower_case(path.stem().extension().string()) : ending;
}

/// The formats that only a file's name tells apart.
struct Headless {
  std::string_view ending;
  StoredArray (*parse)(std::string_view, std::string_view);
  std::string_view type;
};
constexpr std::array<Headless, 6> kHeadless{{{".fvecs", parse_vecs, "f4"},
                                             {".bvecs", parse_vecs, "u1"},
                                             {".ivecs", parse_vecs, "i4"},
                                             {".fbin", parse_bin, "f4"},
                                             {".u8bin", parse_bin, "u1"},
                                             {".i8bin", parse_bin, "i1"}}};

std::optional<StoredArray> array_in(std::string_view bytes, const std::string& ending,
                                    const Wishes& wishes) {
  if (ending == ".safetensors" || !wishes.tensor.empty())
    return parse_safetensors(bytes, wishes.tensor);
  for (const Headless& format : kHeadless) {
    if (ending == format.ending) return format.parse(bytes, format.type);
  }
  if (is_npy(bytes) || ending == ".npy") return parse_npy(bytes);
  if (is_idx(bytes)) return parse_idx(bytes);
  if (bytes.starts_with("PK\3\4"))
    reject("this is a zip file; unpack it, or save the sheet as CSV");
  if (bytes.starts_with("PAR1") && bytes.ends_with("PAR1"))
    reject("this is Parquet; read it in Python, with pandas or polars");
  return std::nullopt;
}

/// Calls `body`, and puts the path into any complaint.
template <class Body>
auto naming(const std::string& path, const Body& body) try {
  return body();
} catch (const std::invalid_argument& error) {
  reject(shown_name(path), ": ", error.what());
}

/// Its arrays if it has any, and else its tables.
std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> arrays;
  std::vector<std::string> tables;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.is_regular_file() || entry.path().filename().string().starts_with('.')) continue;
    const std::string ending = ending_of(entry.path());
    if (ending == ".npy" || ending == ".safetensors" ||
        std::ranges::contains(kHeadless, ending, &Headless::ending))
      arrays.push_back(entry.path());
    if (ending == ".csv" || ending == ".tsv" || ending == ".txt" || ending == ".vec")
      tables.push_back(entry.path());
  }
  if (arrays.empty() && tables.empty())
    reject("the folder ", printable(folder), " has no arrays or tables");
  return arrays.empty() ? tables : arrays;
}

std::vector<std::string> files_matching(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> closer(&found, globfree);
  if (glob(pattern.c_str(), 0, nullptr, &found) != 0) return {pattern};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

/// Whether all the costs on one side of the diagonal are zero.
bool is_one_sided(MatrixView values, bool is_lower) {
  for (std::size_t i = 0; i < values.rows(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      if ((is_lower ? values(j, i) : values(i, j)) != 0) return false;
    }
  }
  return true;
}

/// Taken as it is, a triangle that is padded with zeros would put every row next to the last.
void mirror_triangle(const std::string& path, Table& table) {
  const MatrixView values = table.values;
  const std::size_t n = values.rows();
  if (n != values.cols() || n < 3) return;
  const bool is_lower = is_one_sided(values, true);
  if (is_lower == is_one_sided(values, false)) return;
  const auto condensed = std::make_shared<std::vector<double>>();
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = i + 1; j < n; ++j)
      condensed->push_back(is_lower ? values(j, i) : values(i, j));
  }
  table.values = {condensed->data(), 1, condensed->size()};
  table.owners.push_back(condensed);
  table.notices.push_back(printable(path) +
                          ": one triangle is all zeros, so the other is taken for both");
}

}  // namespace

std::vector<std::string> expand_paths(std::span<const std::string> paths) {
  std::vector<std::string> all;
  for (const std::string& path : paths) {
    std::error_code absent;
    std::vector<std::string> files = fs::is_directory(path, absent) ? files_in(path)
                                     : fs::exists(path, absent)     ? std::vector{path}
                                                                    : files_matching(path);
    std::ranges::sort(
        files, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    all.insert(all.end(), files.begin(), files.end());
  }
  return all;
}

Table read_file(const std::string& path, const Wishes& wishes, std::optional<RowRange> rows) {
  const auto file = std::make_shared<FileBytes>(path);
  return naming(path, [&] {
    if (is_gzip(file->view())) *file = FileBytes::holding(gunzip(file->view()));
    const auto array = array_in(file->view(), ending_of(path), wishes);
    const bool streams = wishes.streams && file->is_mapped() && !wishes.is_matrix;
    Table table = array ? read_array(*array, wishes, {file.get(), streams ? path : "", rows})
                  : wishes.is_matrix ? parse_text_distances(*file, wishes)
                                     : parse_text(*file, wishes);
    if (array || table.owners.empty() || !table.side.empty()) table.owners.push_back(file);
    for (std::string& notice : table.notices) notice = concat(shown_name(path), ": ", notice);
    return table;
  });
}

Table read_table(const std::string& path, const Wishes& wishes) {
  Table table = read_file(path, wishes);
  if (table.values.rows() == 0) reject(printable(path), ": there are no rows");
  return table;
}

std::optional<std::size_t> rows_of_array(const std::string& path, const Wishes& wishes) {
  if (path == "-" || !fs::is_regular_file(path)) return std::nullopt;
  const FileBytes file(path);
  if (is_gzip(file.view())) return std::nullopt;
  return naming(path, [&]() -> std::optional<std::size_t> {
    const auto array = array_in(file.view(), ending_of(path), wishes);
    if (!array) return std::nullopt;
    read_array(*array, wishes, {.rows = RowRange{0, 0}});  // A false size must not get further.
    return array->rows;
  });
}

Table read_distances(const std::string& path, Wishes wishes) {
  wishes.is_matrix = true;
  Table table = read_table(path, wishes);
  mirror_triangle(path, table);
  const MatrixView values = table.values;
  if (values.rows() > 1 && values.cols() > 1 && values(0, 0) > values(0, 1) &&
      values(1, 1) > values(1, 0)) {
    table.notices.push_back(printable(path) +
                            ": rows are farther from themselves than from others; if these are "
                            "similarities, turn them into distances");
  }
  return table;
}

CostMatrix costs_in(const Table& distances) {
  const MatrixView values = distances.values;
  if (values.rows() == 1 || (values.cols() == 1 && values.stride() == 1)) {
    return CostMatrix::condensed({values.data(), values.type(), 1, values.rows() * values.cols()});
  }
  return distances.is_transposed ? CostMatrix::transposed(values) : CostMatrix(values);
}

}  // namespace nucleate::io
