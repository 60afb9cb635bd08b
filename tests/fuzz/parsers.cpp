// The target that NUCLEATE_FUZZ names must read its input, or refuse it as bad input.

#include <cstdlib>
#include <functional>
#include <map>
#include <stdexcept>

#include "io/gzip.hpp"
#include "io/model_file.hpp"
#include "io/text/records.hpp"
#include "io/text/text_distances.hpp"
#include "io/text/text_table.hpp"
#include "io/vectors/formats.hpp"
#include "io/vectors/npy.hpp"

namespace nucleate::io {
namespace {

void read_all_of(const Table& table) {
  volatile double sum = 0;
  for (std::size_t row = 0; row < table.values.rows(); ++row) {
    for (std::size_t col = 0; col < table.values.cols(); ++col) sum = sum + table.values(row, col);
  }
  for (const SideColumn& column : table.side) {
    for (const std::string_view cell : column.cells) text_of(cell);
  }
}

void read_table(std::string_view bytes) {
  const FileBytes file = FileBytes::holding(std::string(bytes));
  const Table table = parse_text(file, {.takes_text = bytes.size() % 2 == 0, .n_threads = 1});
  read_all_of(table);
  for (const SideColumn& column : table.side) {
    if (column.kind != "empty" && column.cells.size() != table.values.rows()) std::abort();
  }
  read_all_of(parse_text(file, {.like = &table.columns, .n_threads = 1}));
}

void read_distances(std::string_view bytes) {
  const FileBytes file = FileBytes::holding(std::string(bytes));
  read_all_of(parse_text_distances(file, {.is_matrix = true, .n_threads = 1}));
}

/// With a true checksum, or hardly an input would get past it.
void read_model(std::string_view bytes) {
  std::string summed(bytes);
  const std::uint64_t checksum = checksum_of(bytes);
  summed.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  encode_model(decode_model(summed));
}

template <class Parse>
auto array_target(Parse parse) {
  return
      [parse](std::string_view bytes) { read_all_of(read_array(parse(bytes), {.n_threads = 1})); };
}

const std::map<std::string, std::function<void(std::string_view)>> kTargets{
    {"table", read_table},
    {"distances", read_distances},
    {"model", read_model},
    {"gzip", gunzip},
    {"npy", array_target(parse_npy)},
    {"idx", array_target(parse_idx)},
    {"vecs", array_target([](auto bytes) {
       return parse_vecs(bytes, bytes.size() % 4 == 0 ? "f4" : "u1");
     })},
    {"bin", array_target(
                [](auto bytes) { return parse_bin(bytes, bytes.size() % 4 == 0 ? "f4" : "u1"); })},
    {"safetensors", array_target([](auto bytes) { return parse_safetensors(bytes, ""); })},
};

}  // namespace
}  // namespace nucleate::io

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const char* name = std::getenv("NUCLEATE_FUZZ");
  const auto& target = nucleate::io::kTargets.at(name == nullptr ? "table" : name);
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const std::invalid_argument&) {
  }
  return 0;
}
