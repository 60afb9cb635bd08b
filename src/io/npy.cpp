#include "io/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"
#include "io/quote.hpp"

namespace nucleate::io {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::string_view kMagic = "\x93NUMPY";

struct Header {
  std::string_view type;  ///< Such as "f4".
  bool big_endian;
  bool column_major;
  std::size_t rows;
  std::size_t cols;
  std::string_view data;
};

/// What follows a key in the header's Python dictionary.
std::string_view after_key(std::string_view header, std::string_view key) {
  const std::size_t start = header.find_first_not_of(' ', header.find(':', header.find(key)) + 1);
  if (header.find(key) == header.npos || start == header.npos) {
    reject("the .npy header is damaged: it has no '", key, "'");
  }
  return header.substr(start);
}

std::vector<std::size_t> parse_shape(std::string_view text) {
  std::vector<std::size_t> shape;
  const char* next = text.data() + 1;
  const char* const end = text.data() + text.size();
  while (next < end && *next != ')') {
    const auto [rest, error] = std::from_chars(next, end, shape.emplace_back());
    if (error != std::errc{}) reject("the .npy header is damaged: its shape is unreadable");
    next = std::find_if(rest, end, [](char c) { return c != ',' && c != ' ' && c != 'L'; });
  }
  return shape;
}

Header parse_header(std::string_view bytes) {
  if (!is_npy(bytes)) reject("this is not a .npy file: it does not start as one");
  constexpr std::size_t kLengthAt = kMagic.size() + 2;
  if (bytes.size() < kLengthAt + 4) reject("the file is cut off in its header");
  const int version = static_cast<unsigned char>(bytes[kMagic.size()]);
  if (version < 1 || version > 3) reject(".npy format version ", version, " is not supported");
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::size_t length = 0;
  std::memcpy(&length, &bytes[kLengthAt], length_bytes);
  bytes.remove_prefix(kLengthAt + length_bytes);
  if (bytes.size() < length) reject("the file is cut off in its header");

  const std::string_view text = bytes.substr(0, length);
  const std::string_view type = after_key(text, "descr");
  if (type.size() < 4 || (type[0] != '\'' && type[0] != '"')) {
    reject("the array holds records, not plain numbers");
  }
  const std::vector<std::size_t> shape = parse_shape(after_key(text, "shape"));
  if (shape.empty() || shape.size() > 2) {
    reject("the array has ", shape.size(), " dimensions; it needs rows and columns");
  }
  return {.type = type.substr(2, std::min<std::size_t>(type.find(type[0], 2), 12) - 2),
          .big_endian = type[1] == '>',
          .column_major = after_key(text, "fortran_order").starts_with("True"),
          .rows = shape[0],
          .cols = shape.size() == 2 ? shape[1] : 1,
          .data = bytes.substr(length)};
}

struct Half {
  std::uint16_t bits;

  explicit operator float() const {
    const int exponent = bits >> 10 & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    float size =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31 && fraction != 0) return std::numeric_limits<float>::quiet_NaN();
    if (exponent == 31) size = std::numeric_limits<float>::infinity();
    return bits >> 15 == 0 ? size : -size;
  }
};

template <class Stored>
Table read_values(const Header& header) {
  // As in Python: float32 for whatever it holds exactly.
  using T = std::conditional_t<std::is_same_v<Stored, float> || sizeof(Stored) <= 2, float, double>;
  const MatrixView in_place(header.data.data(), kElementType<T>, header.rows, header.cols);
  check_shape(in_place, "the array");
  if (header.data.size() / sizeof(Stored) / header.cols < header.rows) {
    reject("the file is cut off: ", header.rows, " x ", header.cols, " values of ", sizeof(Stored),
           " bytes are promised, but only ", header.data.size(), " bytes follow the header");
  }
  if (const std::size_t extra = header.data.size() - header.rows * header.cols * sizeof(Stored)) {
    reject(extra, " more bytes follow the array: the file is damaged or holds several arrays");
  }
  const bool aligned = reinterpret_cast<std::uintptr_t>(header.data.data()) % sizeof(T) == 0;
  if (std::is_same_v<Stored, T> && aligned && !header.big_endian && !header.column_major) {
    return {.values = in_place};
  }

  const auto matrix = std::make_shared<Matrix>(kElementType<T>, header.rows, header.cols);
  for (std::size_t row = 0; row < header.rows; ++row) {
    T* out = mutable_row_of<T>(*matrix, row);
    for (std::size_t col = 0; col < header.cols; ++col) {
      const std::size_t at =
          header.column_major ? col * header.rows + row : row * header.cols + col;
      std::array<char, sizeof(Stored)> raw{};
      std::memcpy(raw.data(), &header.data[at * sizeof(Stored)], sizeof(Stored));
      if (header.big_endian) std::ranges::reverse(raw);
      out[col] = static_cast<T>(std::bit_cast<Stored>(raw));
    }
  }
  return {.values = *matrix, .owner = matrix};
}

Table read_any_type(const Header& header) {
  if (header.type == "f2") return read_values<Half>(header);
  if (header.type == "f4") return read_values<float>(header);
  if (header.type == "f8") return read_values<double>(header);
  if (header.type == "i1") return read_values<std::int8_t>(header);
  if (header.type == "i2") return read_values<std::int16_t>(header);
  if (header.type == "i4") return read_values<std::int32_t>(header);
  if (header.type == "i8") return read_values<std::int64_t>(header);
  if (header.type == "u1" || header.type == "b1") return read_values<std::uint8_t>(header);
  if (header.type == "u2") return read_values<std::uint16_t>(header);
  if (header.type == "u4") return read_values<std::uint32_t>(header);
  if (header.type == "u8") return read_values<std::uint64_t>(header);
  reject("the array's type is ", quote(header.type), "; it needs floats, integers or booleans");
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(kMagic); }

Table parse_npy(std::string_view bytes, Order order) {
  Header header = parse_header(bytes);
  const bool is_transposed = order == Order::any && std::exchange(header.column_major, false);
  if (is_transposed) std::swap(header.rows, header.cols);
  Table table = read_any_type(header);
  table.is_transposed = is_transposed;
  return table;
}

std::string npy_header(std::string_view type, std::span<const std::size_t> shape) {
  std::string text = concat("{'descr': '<", type, "', 'fortran_order': False, 'shape': (");
  for (const std::size_t size : shape) text += concat(size, ", ");
  text += "), }";
  constexpr std::size_t kPrefix = kMagic.size() + 4;
  text.resize(round_up(kPrefix + text.size() + 1, 64) - kPrefix - 1, ' ');
  text += '\n';
  return concat(kMagic, '\1', '\0', static_cast<char>(text.size()), '\0', text);
}

}  // namespace nucleate::io
