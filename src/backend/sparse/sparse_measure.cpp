#include "backend/sparse/sparse_measure.hpp"

#include <array>

#include "core/arithmetic.hpp"

namespace nucleate::sparse {

template <class T>
Measure<T>::Measure(MatrixView points, const cpu::Kernels* kernels, std::size_t spare,
                    Workers& workers)
    : entries_(points),
      type_(points.type()),
      kernels_(kernels),
      spare_(spare),
      workers_(workers),
      desks_(workers.count()) {}

template <class T>
void Measure<T>::aim_at(MatrixView centers, std::size_t entries) {
  centers_ = centers;
  measure_norms();
  stride_ = round_up(centers.rows(), cpu::kFloatPadding);
  const bool pays = centers.rows() > 2 && entries > centers.cols();
  if (kernels_ == nullptr || !pays || stride_ * centers.cols() * sizeof(T) > spare_) stride_ = 0;
  if (stride_ > 0) transpose();
}

template <class T>
void Measure<T>::measure_norms() {
  constexpr std::size_t kChains = 4;  // Each sum waits for its last term, so several go together.
  const std::size_t count = centers_.rows();
  norms_.resize(round_up(count, kChains));
  workers_.for_ranges({ceil_div(count, kChains), kChains * centers_.cols()}, [&](Range range) {
    for (std::size_t first = range.begin * kChains; first < range.end * kChains; first += kChains) {
      std::array<const T*, kChains> values;
      for (std::size_t i = 0; i < kChains; ++i) {
        values[i] = row_of<T>(centers_, std::min(first + i, count - 1));
      }
      std::array<double, kChains> sums{};
      for (std::size_t col = 0; col < centers_.cols(); ++col) {
        for (std::size_t i = 0; i < kChains; ++i) {
          sums[i] += static_cast<double>(values[i][col]) * values[i][col];
        }
      }
      std::ranges::copy(sums, &norms_[first]);
    }
  });
}

template <class T>
void Measure<T>::transpose() {
  const std::size_t cols = centers_.cols();
  if (capacity_ < stride_ * cols) {
    columns_ = {};
    columns_ = Buffer<T>(capacity_ = stride_ * cols);
  }
  workers_.for_ranges({cols, 2 * stride_, 256}, [&](Range range) {
    for (std::size_t first = 0; first < stride_; first += cpu::kFloatPadding) {
      std::array<const T*, cpu::kFloatPadding> values;
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = row_of<T>(centers_, std::min(first + i, centers_.rows() - 1));
      }
      for (std::size_t col = range.begin; col < range.end; ++col) {
        T* out = &columns_[col * stride_ + first];
        for (std::size_t i = 0; i < values.size(); ++i) out[i] = values[i][col];
      }
    }
  });
}

template <class T>
double Measure<T>::to_one(std::size_t row, std::size_t center) const {
  const T* values = row_of<T>(centers_, center);
  return with_element_type(type_, [&]<class Stored>(Stored) {
    const SparseRow<Stored> own = entries_.row<Stored>(row);
    double sum = 0;
    for (std::size_t i = 0; i < own.size; ++i) {
      const double x = own.values[i];
      sum += x * (x - 2.0 * values[own.columns[i]]);
    }
    return std::max(norms_[center] + sum, 0.0);
  });
}

template <class T>
std::span<const double> Measure<T>::to_all(std::size_t row, std::size_t worker) {
  Desk& desk = desks_[worker];
  desk.distances.resize(std::max(stride_, centers_.rows()));
  const std::span distances = std::span(desk.distances).first(centers_.rows());
  if (stride_ == 0) {
    for (std::size_t c = 0; c < distances.size(); ++c) distances[c] = to_one(row, c);
    return distances;
  }
  with_element_type(type_, [&]<class Stored>(Stored) {
    const SparseRow<Stored> own = entries_.row<Stored>(row);
    desk.values.assign(own.values, own.values + own.size);
    cpu::exact_kernels<T>(*kernels_).sparse_sums({own.columns, desk.values.data(), own.size},
                                                 columns_.data(), stride_, distances.data());
  });
  for (std::size_t c = 0; c < distances.size(); ++c) {
    distances[c] = std::max(norms_[c] + distances[c], 0.0);
  }
  return distances;
}

template class Measure<float>;
template class Measure<double>;

}  // namespace nucleate::sparse
