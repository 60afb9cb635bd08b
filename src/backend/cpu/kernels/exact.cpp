#include "backend/cpu/kernels/exact.hpp"

#include "backend/cpu/kernels/simd.hpp"
#include "core/few_columns.hpp"
#include "core/reference_distance.hpp"

namespace nucleate::cpu::NUCLEATE_SET {
namespace {

using Doubles = Native<double>;
constexpr std::size_t kStep = kLanes<Doubles>;

template <class T>
NUCLEATE_INLINE Doubles widened(const T* values) {
  return convert<double>(load<Vec<T, kStep>>(values));
}

template <class T>
NUCLEATE_INLINE Doubles widened(const T* values, std::size_t count) {
  return convert<double>(load_first<Vec<T, kStep>>(values, static_cast<std::ptrdiff_t>(count)));
}

/// Exactly a - b, on the multipliers: the adders are busy widening floats.
NUCLEATE_INLINE Doubles minus(Doubles a, Doubles b) {
#ifdef __AVX2__
  auto one = splat<Doubles>(1);
  asm("" : "+x"(one));
  return _mm256_fmsub_pd(a, one, b);
#else
  return a - b;
#endif
}

template <Term kTerm, class Client, class Site>
NUCLEATE_INLINE TermSums sums_of(const RowPair& pair, std::size_t cols, const double* factors,
                                 const Client* next = nullptr) {
  constexpr std::size_t kVectors = kReferenceLanes / kStep;
  Doubles sums[kVectors];
  NUCLEATE_UNROLL
  for (std::size_t v = 0; v < kVectors; ++v) sums[v] = Doubles{};
  Doubles counts{};  // Whole numbers, which can be added in any order.
  const auto add = [&](Doubles& sum, std::size_t col, auto... count) {
    Doubles a = widened(static_cast<const Client*>(pair.client) + col, count...);
    Doubles b = widened(static_cast<const Site*>(pair.site) + col, count...);
    if constexpr (kTerm == Term::squares && std::is_same_v<Client, float>) {
      a = minus(a, b);
      b = Doubles{};
    }
    add_term<kTerm>(a, b, pair,
                    kTerm == Term::capped ? widened(factors + col, count...) : Doubles{}, sum,
                    counts);
  };
  std::size_t col = 0;
  for (; col + kReferenceLanes <= cols; col += kReferenceLanes) {
    if (next != nullptr) prefetch_run<kReferenceLanes * sizeof(Client)>(next + col);
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) add(sums[v], col + v * kStep);
  }
  NUCLEATE_UNROLL
  for (std::size_t v = 0; v < kVectors; ++v, col += kStep) {
    if (col < cols) add(sums[v], col, cols - col);
  }
  const auto combine = [](auto a, auto b) { return combine_terms<kTerm>(a, b); };
  NUCLEATE_UNROLL
  for (std::size_t half = kVectors / 2; half > 0; half /= 2) {
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < half; ++v) sums[v] = combine(sums[v], sums[v + half]);
  }
  return {fold(sums[0], combine), sum_of(counts)};
}

template <class T>
NUCLEATE_INLINE double distance(const T* a, const T* b, std::size_t cols, const T* next = nullptr) {
  return sums_of<Term::squares, T, T>({a, b, 1, 1}, cols, nullptr, next).sum;
}

template <Term kTerm, class Client, class Site>
void sum_terms(const RowPair* pairs, std::size_t pair_count, std::size_t cols,
               const double* column_factors, TermSums* out) {
  for (std::size_t i = 0; i < pair_count; ++i) {
    const auto* next = static_cast<const Client*>(pairs[min(i + 2, pair_count - 1)].client);
    out[i] = sums_of<kTerm, Client, Site>(pairs[i], cols, column_factors, next);
  }
}

template <class T>
float center_typed_row(const T* row, double factor, const Frame frame, float* out) {
  Doubles norm{};
  const auto take = [&](std::size_t col, auto... count) {
    Doubles x = widened(row + col, count...) * factor - widened(frame.origin + col, count...);
    x = max(min(x * frame.unit, splat<Doubles>(kLargestEmbedded)),
            splat<Doubles>(-kLargestEmbedded));
    norm += max(x, -x);
    store(out + col, convert<float>(x));
  };
  std::size_t col = 0;
  for (; col + kStep <= frame.cols; col += kStep) take(col);
  if (col < frame.cols) take(col, frame.cols - col);
  return static_cast<float>(sum_of(norm));
}

template <class T>
void labelled_distances(RowBlock<T> rows, std::size_t cols, const T* centers,
                        const std::int32_t* labels, double* out) {
  const auto measure = [&](auto between) {
    for (std::size_t row = 0; row < rows.count; ++row) {
      const T* center = labels == nullptr ? centers : centers + labels[row] * cols;
      out[row] = between(rows.values + row * rows.stride, center);
    }
  };
  if (cols > 4) return measure([&](const T* a, const T* b) { return distance(a, b, cols); });
  with_columns<4>(cols, [&]<class Count>(Count) {
    measure([](const T* a, const T* b) { return short_distance<Count::value>(a, b); });
  });
}

template <class T>
void deposit_by_vectors(const SumLayout& shared_layout, double* record, const T* row,
                        double weight) {
  const SumLayout layout = shared_layout;  // A copy, which stores to the record cannot alias.
  std::size_t col = 0;
  for (; col + kStep <= layout.cols; col += kStep) {
    deposit(weight * widened(row + col), layout.values, record + col, layout.cols);
  }
  deposit_row(layout, record, row, weight, col);
}

/// `Runs` times `kFloatPadding` centres at once, with their sums in registers; then the rest.
template <class T, std::size_t Runs>
void sparse_sums_from(std::size_t first, SparseValues row, const T* centers, std::size_t count,
                      double* out) {
  using V = Widest<double>;
  constexpr std::size_t kWidth = Runs * kFloatPadding;
  constexpr std::size_t kAhead = 6;
  for (; first + kWidth <= count; first += kWidth) {
    V sums[kWidth / kLanes<V>] = {};
    for (std::size_t i = 0; i < row.size; ++i) {
      const T* ahead = centers + row.columns[min(i + kAhead, row.size - 1)] * count + first;
      prefetch(ahead, kWidth * sizeof(T));
      const T* column = centers + row.columns[i] * count + first;
      const double x = row.values[i];
      NUCLEATE_UNROLL
      for (std::size_t v = 0; v < kWidth / kLanes<V>; ++v) {
        const V c = convert<double>(load<Vec<T, kLanes<V>>>(column + v * kLanes<V>));
        sums[v] += x * (x - (c + c));
      }
    }
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < kWidth / kLanes<V>; ++v)
      store(out + first + v * kLanes<V>, sums[v]);
  }
  if constexpr (Runs > 1) sparse_sums_from<T, Runs - 1>(first, row, centers, count, out);
}

template <class T>
void sparse_sums(SparseValues row, const T* centers, std::size_t count, double* out) {
  constexpr std::size_t kRuns = kLanes<Widest<double>> == 8 ? 16 : 3 * kLanes<Widest<double>> / 2;
  sparse_sums_from<T, kRuns>(0, row, centers, count, out);
}

template <class T>
constexpr ExactKernels<T> kExact{.labelled_distances = labelled_distances<T>,
                                 .deposit_row = deposit_by_vectors<T>,
                                 .sparse_sums = sparse_sums<T>};

}  // namespace

double reference_distance(const float* a, const float* b, std::size_t cols, const float* next) {
  return distance(a, b, cols, next);
}

double reference_distance(const double* a, const double* b, std::size_t cols, const double* next) {
  return distance(a, b, cols, next);
}

SumTerms terms_for(Term term, bool wide_clients, bool wide_sites) {
  return pick_terms(term, wide_clients, wide_sites, []<class C, class S>(auto kind, C, S) {
    return &sum_terms<decltype(kind)::value, C, S>;
  });
}

float center_row(const void* row, bool wide, double factor, const Frame& frame, float* out) {
  if (wide) return center_typed_row(static_cast<const double*>(row), factor, frame, out);
  return center_typed_row(static_cast<const float*>(row), factor, frame, out);
}

constinit const ExactKernels<float> kExactFloats = kExact<float>;
constinit const ExactKernels<double> kExactDoubles = kExact<double>;

}  // namespace nucleate::cpu::NUCLEATE_SET
