#include "core/cluster_sums.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "core/buffer.hpp"
#include "core/typed_rows.hpp"
#include "core/wide_division.hpp"

namespace nucleate {
namespace {

constexpr int kDoubleDigits = std::numeric_limits<double>::digits;

/// Splitters for sums of up to `terms` numbers of the given range and precision.
std::shared_ptr<const std::vector<double>> make_splitters(Magnitudes range, int digits,
                                                          std::size_t terms) {
  auto splitters = std::make_shared<std::vector<double>>();
  if (range.largest == 0) return splitters;
  constexpr double kLeast = std::numeric_limits<double>::denorm_min();
  const int last_place =
      std::max(std::ilogb(std::max(range.smallest, kLeast)) + 1 - digits, std::ilogb(kLeast));
  const int limb_bits = kDoubleDigits - 2 - std::bit_width(terms);
  for (int unit = std::ilogb(range.largest) + 1 - limb_bits; unit > last_place; unit -= limb_bits) {
    splitters->push_back(std::ldexp(1.5, unit + kDoubleDigits - 1));
  }
  return splitters;
}

template <class T>
void divide_record(const SumLayout& layout, const double* record, T* mean) {
  const WideDivisor weight(record + layout.values.limbs * layout.cols, layout.weights.limbs);
  constexpr std::size_t kChunk = 64;  // Columns innermost, so that the loops vectorise.
  std::array<double, kChunk> high;
  std::array<double, kChunk> low;
  for (std::size_t first = 0; first < layout.cols; first += kChunk) {
    const std::size_t count = std::min(kChunk, layout.cols - first);
    std::copy_n(record + first, count, high.begin());
    std::fill_n(low.begin(), count, 0.0);
    for (std::size_t limb = 1; limb < layout.values.limbs; ++limb) {
      const double* terms = record + limb * layout.cols + first;
      for (std::size_t j = 0; j < count; ++j) add_wide(high[j], low[j], terms[j]);
    }
    for (std::size_t j = 0; j < count; ++j) {
      mean[first + j] = static_cast<T>(weight.divide(high[j], low[j]));
    }
  }
}

}  // namespace

SumFormat::SumFormat(MatrixView points, Magnitudes values, const Weights& weights,
                     std::size_t rows) {
  const bool weighted = weights.are_given();
  const Magnitudes scale = weights.magnitudes();
  const int digits = weighted || points.type() == ElementType::float64
                         ? kDoubleDigits
                         : std::numeric_limits<float>::digits;
  value_splitters_ = make_splitters(
      {values.smallest * scale.smallest, values.largest * scale.largest}, digits, rows);
  weight_splitters_ = make_splitters(scale, weighted ? kDoubleDigits : 1, rows);
  layout_ = {.cols = points.cols(),
             .values = {value_splitters_->size() + 1, value_splitters_->data()},
             .weights = {weight_splitters_->size() + 1, weight_splitters_->data()}};
}

ClusterSums::ClusterSums(SumFormat format, std::size_t clusters)
    : format_(std::move(format)),
      records_(large_vector(clusters * format_.record_size(), 0.0)),
      changed_(clusters) {}

void ClusterSums::add_row(std::size_t cluster, MatrixView points, std::size_t row, double weight) {
  with_element_type(points.type(), [&]<class T>(T) {
    deposit_row(format_.layout(), edit(cluster), fetch_row<T>(points, row), weight);
  });
}

void ClusterSums::absorb(ClusterSums& changes) {
  const std::size_t size = format_.record_size();
  for (const std::size_t cluster : changes.take_changed()) {
    double* from = &changes.records_[cluster * size];
    double* to = edit(cluster);
    for (std::size_t i = 0; i < size; ++i) to[i] += std::exchange(from[i], 0.0);
  }
}

void ClusterSums::clear() {
  std::ranges::fill(records_, 0.0);
  std::ranges::fill(changed_, 0);
}

ClusterSums ClusterSums::total() const {
  ClusterSums total(format_, 1);
  double* sum = total.edit(0);
  for (std::size_t cluster = 0; cluster < clusters(); ++cluster) {
    std::transform(sum, sum + format_.record_size(), record(cluster), sum, std::plus{});
  }
  return total;
}

double ClusterSums::weight(std::size_t cluster) const {
  const double* end = record(cluster) + format_.record_size();
  return std::accumulate(end - format_.layout().weights.limbs, end, 0.0);
}

void ClusterSums::write_mean(std::size_t cluster, Matrix& centers) const {
  with_element_type(centers.type(), [&]<class T>(T) {
    divide_record(format_.layout(), record(cluster), mutable_row_of<T>(centers, cluster));
  });
}

std::vector<std::size_t> ClusterSums::take_changed() {
  std::vector<std::size_t> changed;
  for (std::size_t cluster = 0; cluster < clusters(); ++cluster) {
    if (std::exchange(changed_[cluster], 0) != 0) changed.push_back(cluster);
  }
  return changed;
}

}  // namespace nucleate
