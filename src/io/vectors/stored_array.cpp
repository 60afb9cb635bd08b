#include "io/vectors/stored_array.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/typed_rows.hpp"
#include "io/column_choice.hpp"
#include "io/quote.hpp"
#include "io/vectors/array_rows.hpp"

namespace nucleate::io {
namespace {

static_assert(std::endian::native == std::endian::little);

Storage storage_named(std::string_view type) {
  using enum Storage;
  constexpr std::array<std::pair<std::string_view, Storage>, 13> kTypes{{{"bf2", bfloat16},
                                                                         {"f2", float16},
                                                                         {"f4", float32},
                                                                         {"f8", float64},
                                                                         {"i1", int8},
                                                                         {"i2", int16},
                                                                         {"i4", int32},
                                                                         {"i8", int64},
                                                                         {"b1", uint8},
                                                                         {"u1", uint8},
                                                                         {"u2", uint16},
                                                                         {"u4", uint32},
                                                                         {"u8", uint64}}};
  for (const auto& [name, storage] : kTypes) {
    if (name == type) return storage;
  }
  reject("the array's type is ", quote(type), "; it needs floats, integers or booleans");
}

/// Returns the bytes of a row.
std::size_t check_size(const StoredArray& array, std::size_t value_bytes) {
  if (array.cols == 0 || array.cols > (array.rows == 1 ? kMaxRows : kMaxCols)) {
    reject("the array has ", array.cols, " columns; it needs from 1 to ", kMaxCols);
  }
  const std::size_t row_bytes = array.row_prefix + array.cols * value_bytes;
  if (array.data.size() / row_bytes < array.rows) {
    reject("the file is cut off: ", array.rows, " x ", array.cols, " values of ", value_bytes,
           " bytes are promised, but only ", array.data.size(), " bytes follow the header");
  }
  if (const std::size_t extra = array.data.size() - array.rows * row_bytes) {
    reject(extra, " more bytes follow the array: the file is damaged or holds several arrays");
  }
  return row_bytes;
}

/// Of the rows that are wanted, a run at a time, whose memory then goes back.
void check_prefixes(const StoredArray& array, std::size_t row_bytes, RowRange rows,
                    const FileBytes* file) {
  const std::size_t run = (1 << 20) / row_bytes + 1;
  for (std::size_t first = rows.begin; first < rows.end; first += run) {
    const std::size_t end = std::min(first + run, rows.end);
    for (std::size_t row = first; row < end; ++row) check_prefix(array, row, row_bytes);
    if (file != nullptr)
      file->release(array.data.substr(first * row_bytes, (end - first) * row_bytes));
  }
}

template <class Reader, class... Arguments>
const Reader& keep(Table& table, Arguments&&... arguments) {
  const auto reader = std::make_shared<Reader>(std::forward<Arguments>(arguments)...);
  table.owners.push_back(reader);
  return *reader;
}

std::string with_native_order(std::string_view values, std::size_t value_bytes) {
  std::string copy(values);
  for (char* value = copy.data(); value < copy.data() + copy.size(); value += value_bytes) {
    std::reverse(value, value + value_bytes);
  }
  return copy;
}

/// Sets the table's values to the columns that it lists, of all the rows.
void view_values(const StoredArray& array, Storage storage, const ArrayFile& file, Table& table) {
  const std::size_t size = size_of(storage);
  const std::size_t row_bytes = array.row_prefix + array.cols * size;
  const std::vector<std::size_t>& positions = table.columns.positions;
  const bool is_a_run = std::ranges::adjacent_find(positions, [](auto a, auto b) {
                          return b != a + 1;
                        }) == positions.end();
  const bool is_cut = is_a_run && !positions.empty();
  const bool is_swapped = array.is_big_endian && size > 1;
  const std::string_view data =
      is_swapped ? keep<std::string>(table, with_native_order(array.data, size)) : array.data;
  const std::size_t row_step = array.is_column_major ? size : row_bytes;
  const std::size_t col_step = array.is_column_major ? size * array.rows : size;
  const char* start = data.data() + array.row_prefix + (is_cut ? positions[0] : 0) * col_step;
  const std::size_t cols = is_cut ? positions.size() : array.cols;
  const StoredRows::Steps steps{static_cast<std::ptrdiff_t>(row_step),
                                static_cast<std::ptrdiff_t>(col_step)};
  const auto& mapped = keep<StoredRows>(table, start, storage, array.rows, cols, steps);
  table.values = mapped;
  if (!file.streamed_path.empty() && !is_swapped && !array.is_column_major) {
    const auto offset = static_cast<std::size_t>(start - file.bytes->view().data());
    table.values = keep<StreamedRows>(table, mapped, storage,
                                      StreamedRows::Place{file.streamed_path, offset, row_bytes});
  }
  if (!is_a_run) table.values = keep<ChosenColumns>(table, table.values, positions);
}

}  // namespace

void check_prefix(const StoredArray& array, std::size_t row, std::size_t row_bytes) {
  const std::size_t own = read_little_endian<std::uint32_t>(array.data.substr(row * row_bytes));
  if (own != array.cols) reject("row ", row, " has ", own, " values, but row 0 has ", array.cols);
}

Table read_array(StoredArray array, const Wishes& wishes, const ArrayFile& file) {
  if (!wishes.weights.empty()) reject("there is no file ", quote(wishes.weights), " of weights");
  Table table;
  table.is_transposed = wishes.is_matrix && std::exchange(array.is_column_major, false);
  if (table.is_transposed) std::swap(array.rows, array.cols);
  const Storage storage = storage_named(array.type);
  const std::size_t row_bytes = check_size(array, size_of(storage));
  if (array.rows == 0) return table;
  const RowRange rows = file.rows.value_or(RowRange{0, array.rows});
  if (array.row_prefix > 0) check_prefixes(array, row_bytes, rows, file.bytes);

  std::vector<std::size_t>& positions = table.columns.positions;
  if (!wishes.is_matrix) {
    positions.resize(array.cols);
    std::ranges::iota(positions, 0);
    positions = choose_columns(wishes, {}, array.cols, std::move(positions));
    if (positions.empty()) reject("no column is left to cluster");
  }
  table.columns.file_cols = array.cols;
  view_values(array, storage, file, table);
  table.values = slice(table.values, rows.begin, rows.end - rows.begin);
  if (wishes.is_matrix && !table.values.is_plain()) {
    table.values = keep<Matrix>(table, table.values.type(), table.values);
  }
  return table;
}

}  // namespace nucleate::io
