#include "backend/cpu/medoids/row_embedding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::cpu {
namespace {

constexpr std::size_t kWordBits = 32;
/// Twice the most that rounding to a float can move a value, relative to its size.
constexpr float kRounding = 0x1p-23F;

Comparison comparison_of(Metric metric) {
  switch (metric) {
    case Metric::manhattan:
      return Comparison::absolutes;
    case Metric::chebyshev:
      return Comparison::largest;
    case Metric::hamming:
      return Comparison::mismatches;
    case Metric::jaccard:
      return Comparison::bits;
    case Metric::gower:
      return Comparison::capped;
    default:
      return Comparison::squares;
  }
}

/// Of the values that are not NaN, or 0.
double median_of(std::vector<double>& values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

float to_float(double value) {
  return static_cast<float>(std::clamp(value, -kLargestEmbedded, kLargestEmbedded));
}

}  // namespace

RowEmbedding::RowEmbedding(const RowSource& source, const CostKernels& kernels)
    : source_(source),
      kernels_(kernels),
      comparison_(comparison_of(source.metric())),
      cols_(source.client_rows().cols()) {
  const Metric metric = source.metric();
  if (metric == Metric::jaccard) {
    cols_ = ceil_div(cols_, kWordBits);
  } else if (metric == Metric::hamming) {
    unit_ = static_cast<double>(cols_);
  } else {
    choose_frame(source.site_rows());
    if (metric != Metric::gower) unit_ = scale_;
    if (metric == Metric::haversine) curve_ = Curve::arc;
    if (metric == Metric::sqeuclidean || metric == Metric::cosine) {
      curve_ = Curve::square;
      unit_ *= metric == Metric::cosine ? 2 * scale_ : scale_;
    }
  }
}

// Any frame is right. Medians give one that outliers do not spoil, and that leaves the zeros of
// sparse rows exact in any codes.
void RowEmbedding::choose_frame(const MetricRows& rows) {
  const std::size_t count = std::min<std::size_t>(rows.size(), rows.size() < 2048 ? 7 : 31);
  std::vector<double> sizes(count);
  std::vector<double> values;
  origin_.resize(cols_);
  Matrix sample(rows.type(), count, cols_);
  const auto row_at = [&](std::size_t i) { return i * rows.size() / count; };
  with_element_type(rows.type(), [&]<class T>(T) {
    for (std::size_t i = 0; i < count; ++i) {
      std::copy_n(static_cast<const T*>(rows.row(row_at(i))), cols_, mutable_row_of<T>(sample, i));
    }
  });
  std::vector<double> column(count);
  for (std::size_t col = 0; col < cols_; ++col) {
    for (std::size_t i = 0; i < count; ++i) column[i] = sample(i, col) * rows.factor(row_at(i));
    origin_[col] = median_of(values = column);
    for (std::size_t i = 0; i < count; ++i) {
      sizes[i] = std::max(sizes[i], std::abs(column[i] - origin_[col]));
    }
  }
  std::erase(sizes, 0);
  if (const double spread = median_of(sizes); spread > 0) {
    scale_ = std::ldexp(1.0, std::clamp(10 - std::ilogb(spread), -400, 400));
  }
  // On a sphere, the radius itself must fit a float.
  if (source_.metric() == Metric::haversine) scale_ = std::min(scale_, 0x1p40);
}

float RowEmbedding::embed(const MetricRows& rows, std::size_t row, float* out) const {
  if (comparison_ == Comparison::capped || comparison_ == Comparison::mismatches ||
      comparison_ == Comparison::bits) {
    return with_element_type(rows.type(), [&]<class T>(T) {
      return embed_by_column(static_cast<const T*>(rows.row(row)), out);
    });
  }
  const float norm = kernels_.center_row(rows.row(row), rows.type() == ElementType::float64,
                                         rows.factor(row), {cols_, origin_.data(), scale_}, out);
  const float rough_zero = 1e-15F;  // See `rough_root`.
  const float on_sphere = curve_ == Curve::arc ? static_cast<float>(scale_) * 1e-14F : 0;
  return norm * kRounding + rough_zero + on_sphere;
}

template <class T>
float RowEmbedding::embed_by_column(const T* values, float* out) const {
  const std::size_t cols = source_.client_rows().cols();
  if (comparison_ == Comparison::bits) {
    int count = 0;
    for (std::size_t first = 0; first < cols; first += kWordBits) {
      std::uint32_t word = 0;
      for (std::size_t bit = 0; bit < std::min(kWordBits, cols - first); ++bit) {
        word |= (values[first + bit] != 0 ? 1U : 0U) << bit;
      }
      std::memcpy(out++, &word, sizeof word);
      count += std::popcount(word);
    }
    return static_cast<float>(count);
  }
  // Equal values stay equal, which is all that categories need.
  float slack = 0;
  for (std::size_t col = 0; col < cols; ++col) {
    if (comparison_ == Comparison::mismatches ||
        source_.column_factors()[col] == RowSource::kCategoryFactor) {
      out[col] = to_float(values[col]);
    } else {
      out[col] = to_float((values[col] - origin_[col]) * source_.column_factors()[col]);
      slack = std::max(slack, std::abs(out[col]) * kRounding + 0x1p-120F);
    }
  }
  return slack;
}

}  // namespace nucleate::cpu
