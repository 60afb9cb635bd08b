#include "io/vectors/npy.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/errors.hpp"

namespace nucleate::io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

/// What follows a key in the header's Python dictionary.
std::string_view after_key(std::string_view header, std::string_view key) {
  const std::size_t start = header.find_first_not_of(' ', header.find(':', header.find(key)) + 1);
  if (!header.contains(key) || start == header.npos) {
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

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(kMagic); }

StoredArray parse_npy(std::string_view bytes) {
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
          .rows = shape[0],
          .cols = shape.size() == 2 ? shape[1] : 1,
          .data = bytes.substr(length),
          .is_big_endian = type[1] == '>',
          .is_column_major = after_key(text, "fortran_order").starts_with("True")};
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
