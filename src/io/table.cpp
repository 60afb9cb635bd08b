#include "io/table.hpp"

#include <stdexcept>

#include "core/errors.hpp"
#include "io/file_bytes.hpp"
#include "io/npy.hpp"
#include "io/text.hpp"

namespace nucleate::io {

Table read_table(const std::string& path, Order order) {
  const auto file = std::make_shared<const FileBytes>(path);
  try {
    if (!is_npy(file->view()) && !path.ends_with(".npy")) return parse_text(file->view());
    Table table = parse_npy(file->view(), order);
    if (!table.owner) table.owner = file;
    return table;
  } catch (const std::invalid_argument& error) {
    reject(path == "-" ? "standard input" : path, ": ", error.what());
  }
}

}  // namespace nucleate::io
