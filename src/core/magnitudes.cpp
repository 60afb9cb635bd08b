// `magnitudes_of`, which reads every value of every call once.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>

#include "core/rows/sparse_rows.hpp"
#include "core/validation.hpp"

namespace nucleate {
namespace {

/// The extremes of the sizes in each lane. Sizes are ordered as their bits are, with NaN above
/// infinity, and one less than zero's bits is above them all.
template <class T, std::size_t kBytes>
class Extremes {
 public:
  static constexpr std::size_t kLanes = kBytes / sizeof(T);

  [[gnu::always_inline]] void take(const T* values) {
    Words size;
    std::memcpy(&size, values, sizeof size);
    size &= kSizeBits;
    const Words below = size - 1;
    if constexpr (std::is_same_v<T, float>) {
      below_smallest_ = below < below_smallest_ ? below : below_smallest_;
      largest_ = size > largest_ ? size : largest_;
    } else {  // Few processors have those for 64-bit integers. Those on doubles pass over a NaN.
      const auto least = Values(below_smallest_);
      const auto most = Values(largest_);
      below_smallest_ = Words(Values(below) < least ? Values(below) : least);
      largest_ = Words(Values(size) > most ? Values(size) : most);
      beyond_ |= kInfinite - size;
    }
  }

  [[gnu::always_inline]] Magnitudes result() const {
    Word below_smallest = kInfinite - 1;
    Word largest = 0;
    for (std::size_t i = 0; i < kLanes; ++i) {
      below_smallest = std::min(below_smallest, Word{below_smallest_[i]});
      largest = std::max(largest, beyond_[i] > kSizeBits ? kInfinite : Word{largest_[i]});
    }
    return {std::bit_cast<T>(below_smallest + 1), std::bit_cast<T>(std::min(largest, kInfinite))};
  }

 private:
  using Word = std::conditional_t<std::is_same_v<T, float>, std::uint32_t, std::uint64_t>;
  typedef Word Words __attribute__((vector_size(kBytes)));  // NOLINT(modernize-use-using)
  typedef T Values __attribute__((vector_size(kBytes)));    // NOLINT(modernize-use-using)
  static constexpr Word kSizeBits = ~Word{0} >> 1;
  static constexpr auto kInfinite = std::bit_cast<Word>(std::numeric_limits<T>::infinity());

  Words below_smallest_ = Words{} + (kInfinite - 1);
  Words largest_{};
  Words beyond_{};  ///< The top bit is set once a size has been above infinity.
};

template <class T, std::size_t kBytes>
[[gnu::always_inline]] inline Magnitudes magnitudes_by_vectors(MatrixView matrix) {
  constexpr std::size_t kLanes = Extremes<T, kBytes>::kLanes;
  const std::size_t runs = matrix.stride() == matrix.cols() ? 1 : matrix.rows();
  const std::size_t length = matrix.rows() / runs * matrix.cols();
  Extremes<T, kBytes> even;
  Extremes<T, kBytes> odd;
  for (std::size_t run = 0; run < runs; ++run) {
    const T* values = row_of<T>(matrix, run);
    if (length < kLanes) {
      for (const T value : std::span(values, length)) {
        std::array<T, kLanes> copies;
        copies.fill(value);
        even.take(copies.data());
      }
      continue;
    }
    std::size_t at = 0;
    for (; at + 2 * kLanes <= length; at += 2 * kLanes) {
      even.take(values + at);
      odd.take(values + at + kLanes);
    }
    // The last vectors may overlap those before.
    even.take(values + std::min(at, length - kLanes));
    odd.take(values + length - kLanes);
  }
  return merged(even.result(), odd.result());
}

#ifdef __x86_64__
template <class T>
[[gnu::target("avx2")]] Magnitudes magnitudes_with_avx2(MatrixView matrix) {
  return magnitudes_by_vectors<T, 32>(matrix);
}
#endif

template <class T>
Magnitudes typed_magnitudes(MatrixView matrix) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return magnitudes_with_avx2<T>(matrix);
#endif
  return magnitudes_by_vectors<T, 16>(matrix);
}

}  // namespace

Magnitudes magnitudes_of(MatrixView matrix) {
  if (is_sparse(matrix)) matrix = Entries(matrix).values();
  Magnitudes found = kNoMagnitudes;
  if (matrix.rows() == 0) return found;
  for_plain_tiles(matrix, [&](std::size_t, MatrixView tile) {
    with_element_type(tile.type(),
                      [&]<class T>(T) { found = merged(found, typed_magnitudes<T>(tile)); });
  });
  return found;
}

Magnitudes magnitudes_of(MatrixView matrix, Workers& workers) {
  std::vector found(workers.count(), kNoMagnitudes);
  workers.for_ranges({matrix.rows(), matrix.cols() / 2 + 1}, [&](Range rows) {
    found[rows.worker] =
        merged(found[rows.worker], magnitudes_of(slice(matrix, rows.begin, rows.size())));
  });
  return std::ranges::fold_left(found, kNoMagnitudes, merged);
}

}  // namespace nucleate
