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

Table read_file(const std::string& path, const Wishes& wishes) {
  const std::string shown = path == "-" ? "standard input" : printable(path);
  const auto file = std::make_shared<FileBytes>(path);
  try {
    if (is_gzip(file->view())) *file = FileBytes::holding(gunzip(file->view()));
    const auto array = array_in(file->view(), ending_of(path), wishes);
    Table table = array              ? read_array(*array, wishes)
                  : wishes.is_matrix ? parse_text_distances(*file, wishes)
                                     : parse_text(*file, wishes);
    if (table.owners.empty() || !table.side.empty()) table.owners.push_back(file);
    for (std::string& notice : table.notices) notice = concat(shown, ": ", notice);
    return table;
  } catch (const std::invalid_argument& error) {
    reject(shown, ": ", error.what());
  }
}

/// Its arrays if it has any, and else its tables.
std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> arrays;
  std::vector<std::string> tables;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.is_regular_file() || entry.path().filename().string().starts_with('.')) continue;
    const std::string ending = ending_of(entry.path());
    if (ending == ".npy" || ending == ".safetensors" ||
        std::ranges::count(kHeadless, ending, &Headless::ending) > 0)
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

/// A side column that the shard lacks gets blanks.
void append_side(std::vector<SideColumn>& side, const Table& shard) {
  for (SideColumn& column : side) {
    const auto own = shard.columns.names.empty()
                         ? std::ranges::find(shard.side, column.position, &SideColumn::position)
                         : std::ranges::find(shard.side, column.name, &SideColumn::name);
    const std::size_t size = column.cells.size() + shard.values.rows();
    if (own != shard.side.end())
      column.cells.insert(column.cells.end(), own->cells.begin(), own->cells.end());
    column.cells.resize(size);
  }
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

Table read_table(const std::string& path, const Wishes& wishes) {
  return read_shards({&path, 1}, wishes);
}

Table read_shards(std::span<const std::string> paths, const Wishes& wishes) {
  std::vector<Table> shards;
  Wishes later = wishes;
  later.keeps_empty_columns = paths.size() > 1;
  Columns columns;
  for (const std::string& path : paths) {
    Table shard = read_file(path, later);
    if (shard.values.rows() == 0) continue;
    if (shards.empty()) {
      columns = shard.columns;
    } else if (shard.columns.names.empty() && shard.columns.file_cols != columns.file_cols) {
      reject(printable(path), " has ", shard.columns.file_cols, " columns, but the first file has ",
             columns.file_cols);
    }
    if (shard.columns.file_cols > columns.file_cols) {
      shard.notices.push_back(printable(path) +
                              ": the columns that the first file lacks are not used");
    }
    columns.categories = shard.columns.categories;
    later.like = &columns;
    shards.push_back(std::move(shard));
  }
  if (shards.empty()) reject(printable(paths.front()), ": there are no rows");
  if (shards.size() == 1) return std::move(shards[0]);

  std::size_t rows = 0;
  ElementType type = ElementType::float32;
  for (const Table& shard : shards) {
    rows += shard.values.rows();
    type = std::max(type, shard.values.type());
  }
  const auto matrix = std::make_shared<Matrix>(type, rows, columns.positions.size());
  Table all{.values = *matrix, .columns = columns, .owners = {matrix}};
  for (const SideColumn& column : shards[0].side)
    all.side.push_back({column.name, column.position, column.kind, {}});
  rows = 0;
  for (Table& shard : shards) {
    with_element_type(type, [&]<class T>(T) {
      for (std::size_t row = 0; row < shard.values.rows(); ++row)
        convert_row(shard.values, row, mutable_row_of<T>(*matrix, rows++));
    });
    append_side(all.side, shard);
    all.weights.insert(all.weights.end(), shard.weights.begin(), shard.weights.end());
    all.notices.insert(all.notices.end(), shard.notices.begin(), shard.notices.end());
    all.has_blanks = all.has_blanks || shard.has_blanks;
    if (!all.side.empty())
      all.owners.insert(all.owners.end(), shard.owners.begin(), shard.owners.end());
    shard = {};
  }
  return all;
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
