#include "io/model_file.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/errors.hpp"
#include "io/file_bytes.hpp"
#include "io/quote.hpp"
#include "io/whole_file.hpp"

namespace nucleate {
namespace io {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8);
constexpr std::string_view kMagic = "NUCLEATE";
constexpr std::size_t kVersion = 1;
constexpr std::size_t kWord = 8;

using Categories = decltype(Columns::categories);

class Writer {
 public:
  std::string bytes;

  void operator()(std::size_t number) { put(&number, kWord); }
  void operator()(double number) { put(&number, kWord); }
  void operator()(std::string_view text) {
    (*this)(text.size());
    bytes += text;
  }
  void operator()(Metric metric) { (*this)(to_string(metric)); }
  void operator()(StopReason reason) { (*this)(to_string(reason)); }
  template <class Item>
  void operator()(const std::vector<Item>& items) {
    (*this)(items.size());
    for (const Item& item : items) (*this)(item);
  }
  void operator()(const Categories& categories) {
    (*this)(categories.size());
    for (const auto& [col, names] : categories) {
      (*this)(col);
      (*this)(names);
    }
  }
  void operator()(const Matrix& matrix) {
    for (const std::size_t size : {size_of(matrix.type()), matrix.rows(), matrix.cols()})
      (*this)(size);
    put(matrix.data(), size_of(matrix.type()) * matrix.rows() * matrix.cols());
  }

 private:
  void put(const void* data, std::size_t size) {
    bytes += std::string_view(static_cast<const char*>(data), size);
  }
};

void require(bool condition, std::string_view fault) {
  if (!condition) reject("the model is damaged: ", fault);
}

class Reader {
 public:
  std::string_view rest;

  void operator()(std::size_t& number) { std::memcpy(&number, take(1, kWord).data(), kWord); }
  void operator()(double& number) { number = std::bit_cast<double>(next<std::size_t>()); }
  void operator()(std::string& text) { text = take(next<std::size_t>(), 1); }
  void operator()(Metric& metric) { metric = metric_named(printable(next<std::string>())); }
  void operator()(StopReason& reason) {
    reason = stop_reason_named(printable(next<std::string>()));
  }
  template <class Item>
  void operator()(std::vector<Item>& items) {
    for (auto count = next<std::size_t>(); count > 0; --count) items.push_back(next<Item>());
  }
  void operator()(Categories& categories) {
    for (auto count = next<std::size_t>(); count > 0; --count)
      (*this)(categories[next<std::size_t>()]);
  }
  void operator()(Matrix& matrix) {
    const auto size = next<std::size_t>();
    const auto rows = next<std::size_t>();
    const auto cols = next<std::size_t>();
    require((size == 4 || size == 8) && (rows == 0) == (cols == 0) && cols <= rest.size(),
            "its centres have no proper shape");
    if (rows == 0) return;
    const std::string_view values = take(rows, size * cols);
    matrix = Matrix(size == 4 ? ElementType::float32 : ElementType::float64, rows, cols);
    std::memcpy(matrix.data(), values.data(), values.size());
  }

  template <class Value>
  Value next() {
    Value value{};
    (*this)(value);
    return value;
  }

 private:
  std::string_view take(std::size_t count, std::size_t size) {
    require(count <= rest.size() / size, "it promises more than it holds");
    const std::string_view part = rest.substr(0, count * size);
    rest.remove_prefix(part.size());
    return part;
  }
};

/// The order of the fields in version 1.
template <class AnyModel, class Visitor>
void visit_fields(AnyModel& model, Visitor& visitor) {
  [&](auto&... fields) {
    (visitor(fields), ...);
  }(model.estimator, model.centers, model.distance.metric, model.distance.ranges,
    model.columns.names, model.columns.positions, model.columns.file_cols, model.columns.categories,
    model.scaling.offsets, model.scaling.scales, model.medoids, model.inertia, model.n_iter,
    model.stop_reason, model.details);
}

void check_fields(const Model& model) {
  const Columns& columns = model.columns;
  const std::size_t cols = columns.positions.size();
  const auto fits = [&](std::size_t size) { return size == 0 || size == cols; };
  require(cols > 0 && fits(model.centers.cols()) && fits(columns.names.size()) &&
              fits(model.distance.ranges.size()) && fits(model.scaling.offsets.size()) &&
              model.scaling.offsets.size() == model.scaling.scales.size(),
          "its parts differ in their columns");
  require(model.n_clusters() > 0 &&
              (model.centers.rows() == 0 || model.centers.rows() == model.n_clusters()),
          "its parts differ in their clusters");
  std::vector<std::size_t> positions = columns.positions;
  std::ranges::sort(positions);
  require(positions.back() < columns.file_cols &&
              std::ranges::adjacent_find(positions) == positions.end() &&
              (columns.categories.empty() || columns.categories.rbegin()->first < cols),
          "a column is out of place");
  require(std::ranges::all_of(model.scaling.scales,
                              [](double scale) { return scale > 0 && std::isfinite(scale); }),
          "a scale is not positive");
}

}  // namespace

std::uint64_t checksum_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

std::string encode_model(const Model& model) {
  check_fields(model);
  Writer writer{std::string(kMagic)};
  writer(kVersion);
  visit_fields(model, writer);
  writer(std::size_t{checksum_of(writer.bytes)});
  return std::move(writer.bytes);
}

Model decode_model(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) reject("this is not a nucleate model: it does not start as one");
  require(bytes.size() >= 3 * kWord, "it is cut off");
  const std::string_view summed = bytes.substr(0, bytes.size() - kWord);
  Reader reader{summed.substr(kMagic.size())};
  if (const auto version = reader.next<std::size_t>(); version != kVersion) {
    reject("the model has format version ", version, ", and this nucleate reads ", kVersion,
           "; upgrade to open a newer one");
  }
  require(Reader{bytes.substr(summed.size())}.next<std::size_t>() == checksum_of(summed),
          "it was changed or cut off, since its checksum differs");
  Model model;
  visit_fields(model, reader);
  require(reader.rest.empty(), "bytes follow its last field");
  check_fields(model);
  return model;
}

}  // namespace io

void save(const Model& model, const std::string& path) {
  const std::string bytes = io::encode_model(model);
  io::WholeFile file(path);
  file.append(bytes);
  file.commit();
}

Model load(const std::string& path) try {
  return io::decode_model(io::FileBytes(path).view());
} catch (const std::invalid_argument& error) {
  reject(io::printable(path), ": ", error.what());
}

}  // namespace nucleate
