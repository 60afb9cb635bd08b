#include "io/vectors/formats.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/errors.hpp"
#include "core/limits.hpp"

namespace nucleate::io {
namespace {

void check_header(std::string_view bytes, std::size_t size) {
  if (bytes.size() < size) reject("the file is cut off in its header");
}

/// By the third byte of the file, from 8 on.
constexpr std::array<std::string_view, 7> kIdxTypes{"u1", "i1", "", "i2", "i4", "f4", "f8"};

}  // namespace

StoredArray parse_vecs(std::string_view bytes, std::string_view type) {
  constexpr std::size_t kPrefix = sizeof(std::uint32_t);
  if (bytes.empty()) return {type, 0, 1, bytes};
  check_header(bytes, kPrefix);
  const std::size_t cols = read_little_endian<std::uint32_t>(bytes);
  const std::size_t row_bytes = kPrefix + cols * (type[1] - '0');
  const StoredArray array{.type = type,
                          .rows = bytes.size() / row_bytes,
                          .cols = cols,
                          .data = bytes,
                          .row_prefix = kPrefix};
  if (const std::size_t left = bytes.size() % row_bytes) {
    for (std::size_t row = 0; row < array.rows; ++row) check_prefix(array, row, row_bytes);
    reject("the file is cut off: row ", array.rows, " promises ", cols, " values, but only ", left,
           " bytes are left");
  }
  return array;
}

StoredArray parse_bin(std::string_view bytes, std::string_view type) {
  check_header(bytes, 8);
  return {type, read_little_endian<std::uint32_t>(bytes),
          read_little_endian<std::uint32_t>(bytes.substr(4)), bytes.substr(8)};
}

bool is_idx(std::string_view bytes) {
  return bytes.size() >= 4 && bytes[0] == 0 && bytes[1] == 0 && bytes[2] >= 8 && bytes[2] <= 14 &&
         !kIdxTypes[bytes[2] - 8].empty() && bytes[3] != 0;
}

StoredArray parse_idx(std::string_view bytes) {
  if (!is_idx(bytes)) reject("this is not an IDX file: it does not start as one");
  const std::size_t header = 4 + 4 * std::size_t{static_cast<unsigned char>(bytes[3])};
  check_header(bytes, header);
  const auto size_at = [&](std::size_t at) -> std::size_t {
    return std::byteswap(read_little_endian<std::uint32_t>(bytes.substr(at)));
  };
  std::size_t cols = 1;
  for (std::size_t at = 8; at < header; at += 4) {
    cols *= size_at(at);
    if (cols > kMaxCols) reject("the rows are longer than the limit of ", kMaxCols, " values");
  }
  return {.type = kIdxTypes[bytes[2] - 8],
          .rows = size_at(4),
          .cols = cols,
          .data = bytes.substr(header),
          .is_big_endian = true};
}

}  // namespace nucleate::io
