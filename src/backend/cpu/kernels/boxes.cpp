#include "backend/cpu/kernels/box_kernels.hpp"
#include "backend/cpu/kernels/exact.hpp"
#include "backend/cpu/kernels/simd.hpp"
#include "core/arithmetic.hpp"
#include "core/few_columns.hpp"

namespace nucleate::cpu::NUCLEATE_SET {
namespace {

using Doubles = Widest<double>;
using Longs = Widest<std::int64_t>;
constexpr std::size_t kStep = kLanes<Doubles>;
using Labels = Vec<std::int32_t, kStep>;

/// One point in each lane.
template <std::size_t Cols>
struct Points {
  Doubles at[Cols];

  NUCLEATE_INLINE Doubles distance_to(const double* center) const {
    return sum_of_squares<Cols>([&](std::size_t col) { return at[col] - center[col]; });
  }
};

template <std::size_t Cols, class T>
NUCLEATE_INLINE Points<Cols> load_points(const void* values, std::size_t stride,
                                         std::size_t first) {
  Points<Cols> points;
  NUCLEATE_UNROLL
  for (std::size_t col = 0; col < Cols; ++col) {
    const T* column = static_cast<const T*>(values) + col * stride;
    points.at[col] = convert<double>(load<Vec<T, kStep>>(column + first));
  }
  return points;
}

template <std::size_t Cols>
NUCLEATE_INLINE const double* center_of(Candidates candidates, std::size_t index) {
  return candidates.centers + static_cast<std::size_t>(candidates.list[index]) * Cols;
}

template <std::size_t Cols>
struct Boxes {
  Points<Cols> low;
  Points<Cols> high;

  NUCLEATE_INLINE Boxes(const double* boxes, std::size_t first)
      : low(load_points<Cols, double>(boxes, kFanOut, first)),
        high(load_points<Cols, double>(boxes + Cols * kFanOut, kFanOut, first)) {}
};

/// The filter of Kanungo et al. (2002); docs/screening.md covers its rounding.
template <std::size_t Cols>
unsigned sift(const double* all_boxes, Candidates candidates, std::uint8_t* masks,
              std::int32_t* leaders) {
  unsigned once = 0;
  unsigned twice = 0;
  for (std::size_t first = 0; first < kFanOut; first += kStep) {
    const Boxes<Cols> box(all_boxes, first);
    Points<Cols> middle;
    Points<Cols> leader{};
    NUCLEATE_UNROLL
    for (std::size_t col = 0; col < Cols; ++col) {
      middle.at[col] = (box.low.at[col] + box.high.at[col]) * 0.5;
    }
    auto least = splat<Doubles>(kInfinity);
    Longs label{};
    for (std::size_t i = 0; i < candidates.count; ++i) {
      const double* center = center_of<Cols>(candidates, i);
      const Doubles distance = middle.distance_to(center);
      const auto is_nearer = distance < least;
      least = min(least, distance);
      label = is_nearer ? splat<Longs>(candidates.list[i]) : label;
      NUCLEATE_UNROLL
      for (std::size_t col = 0; col < Cols; ++col) {
        leader.at[col] = is_nearer ? splat<Doubles>(center[col]) : leader.at[col];
      }
    }
    store(leaders + first, convert<std::int32_t>(label));

    constexpr double kRounding = 0x1p-44;
    const auto side = [&](std::size_t col) { return box.high.at[col] - box.low.at[col]; };
    const Doubles slack = sum_of_squares<Cols>(side) * kRounding + 1e-300;
    for (std::size_t i = 0; i < candidates.count; ++i) {
      const double* center = center_of<Cols>(candidates, i);
      Points<Cols> corner;  // Where the candidate does best against the leader.
      NUCLEATE_UNROLL
      for (std::size_t col = 0; col < Cols; ++col) {
        corner.at[col] = leader.at[col] < center[col] ? box.high.at[col] : box.low.at[col];
      }
      const Doubles to_beat =
          sum_of_squares<Cols>([&](std::size_t col) { return corner.at[col] - leader.at[col]; });
      const unsigned kept =
          bits_at_most(corner.distance_to(center), to_beat * (1 + kRounding) + slack) << first;
      masks[i] = (first == 0 ? 0 : masks[i]) | kept;
      twice |= once & kept;
      once |= kept;
    }
  }
  return twice;
}

/// Rounding keeps order, so the distance to a box is never above that to a row in it.
template <std::size_t Cols>
void reach(const double* all_boxes, const double* radii, Candidates candidates,
           std::uint8_t* masks) {
  for (std::size_t first = 0; first < kFanOut; first += kStep) {
    const Boxes<Cols> box(all_boxes, first);
    const auto radius = load<Doubles>(radii + first);
    for (std::size_t i = 0; i < candidates.count; ++i) {
      const double* center = center_of<Cols>(candidates, i);
      const Doubles distance = sum_of_squares<Cols>([&](std::size_t col) {
        return max(box.low.at[col], min(box.high.at[col], splat<Doubles>(center[col]))) -
               center[col];
      });
      masks[i] = (first == 0 ? 0 : masks[i]) | bits_below(distance, radius) << first;
    }
  }
}

NUCLEATE_INLINE Doubles zero_past_end(Doubles values, const Leaf& leaf, std::size_t first) {
  return lane_indices<Longs>() < static_cast<std::int64_t>(leaf.count - first) ? values : Doubles{};
}

template <std::size_t Cols, class T>
std::size_t label(const Leaf& leaf, Candidates candidates, std::int32_t* labels, Change* changes) {
  constexpr std::size_t kVectors = Cols <= 2 || (Cols <= 4 && kStep == 8) ? 4 : 2;
  static_assert(kVectors * kStep <= kLeafOverrun);
  std::size_t change_count = 0;
  for (std::size_t first = 0; first < leaf.count; first += kVectors * kStep) {
    Points<Cols> points[kVectors];
    Doubles least[kVectors];
    Longs nearest[kVectors];
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      points[v] = load_points<Cols, T>(leaf.values, leaf.stride, first + v * kStep);
      least[v] = points[v].distance_to(center_of<Cols>(candidates, 0));
      nearest[v] = splat<Longs>(candidates.list[0]);
    }
    for (std::size_t i = 1; i < candidates.count; ++i) {
      NUCLEATE_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Doubles distance = points[v].distance_to(center_of<Cols>(candidates, i));
        nearest[v] = distance < least[v] ? splat<Longs>(candidates.list[i]) : nearest[v];
        least[v] = min(least[v], distance);
      }
    }
    std::int32_t found[kVectors * kStep];
    std::uint64_t changed = 0;
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Labels now = convert<std::int32_t>(nearest[v]);
      store(found + v * kStep, now);
      changed |= bits_of(now != load<Labels>(labels + first + v * kStep)) << (v * kStep);
    }
    changed &= (std::uint64_t{1} << min<std::size_t>(leaf.count - first, 63)) - 1;
    for_each_bit(static_cast<unsigned>(changed), [&](std::size_t i) {
      changes[change_count++] = {static_cast<std::uint32_t>(first + i), labels[first + i]};
      labels[first + i] = found[i];
    });
  }
  return change_count;
}

template <std::size_t Cols, class T>
double lower(const Leaf& leaf, Candidates candidates, double* distances, double* distances_by_row) {
  Doubles largest{};
  for (std::size_t first = 0; first < leaf.count; first += kStep) {
    const auto points = load_points<Cols, T>(leaf.values, leaf.stride, first);
    const auto stored = load<Doubles>(distances + first);
    const Doubles before = zero_past_end(stored, leaf, first);
    Doubles least = before;
    for (std::size_t i = 0; i < candidates.count; ++i) {
      least = min(least, points.distance_to(center_of<Cols>(candidates, i)));
    }
    largest = max(largest, least);
    store(distances + first, least < before ? least : stored);
    if (bits_below(least, before) == 0) continue;
    for (std::size_t i = first; i < min(first + kStep, leaf.count); ++i) {
      distances_by_row[leaf.rows[i]] = distances[i];
    }
  }
  return max_of(largest);
}

template <std::size_t Cols, class T>
void gain(const Leaf& leaf, Candidates candidates, const double* distances, const double* masses,
          std::uint64_t* gains) {
  constexpr std::size_t kRun = 32;
  for (std::size_t begin = 0; begin < leaf.count; begin += kRun * kStep) {
    std::size_t sampled[kRun];  // The vectors with any mass.
    std::size_t count = 0;
    for (std::size_t first = begin; first < min(leaf.count, begin + kRun * kStep); first += kStep) {
      sampled[count] = first;
      count += bits_below(Doubles{}, load<Doubles>(masses + first)) != 0 ? 1 : 0;
    }
    for (std::size_t i = 0; count > 0 && i < candidates.count; ++i) {
      Longs removed{};
      for (std::size_t v = 0; v < count; ++v) {
        const std::size_t first = sampled[v];
        const Doubles after = load_points<Cols, T>(leaf.values, leaf.stride, first)
                                  .distance_to(center_of<Cols>(candidates, i));
        const Doubles before = zero_past_end(load<Doubles>(distances + first), leaf, first);
        const Doubles share = after < before ? (before - after) / before : Doubles{};
        removed += truncate(share * load<Doubles>(masses + first));  // As in `mass_removed`.
      }
      gains[candidates.list[i]] += sum_of(removed);
    }
  }
}

template <std::size_t Cols, class T>
void deposit_rows(const Leaf& leaf, const double* weights, const std::int32_t* labels,
                  std::int32_t cluster, const SumLayout& layout, double* record) {
  constexpr std::size_t kMost = kMaxLabelledRows / kStep;
  const std::size_t vectors = ceil_div(leaf.count, kStep);
  // Each limb's parts add up without rounding, in any order.
  const auto deposit_all = [&](Doubles* terms, FixedGrid grid, double* limb, std::size_t stride) {
    for (std::size_t i = 0; i < grid.limbs; ++i, limb += stride) {
      const double splitter = i + 1 < grid.limbs ? grid.splitters[i] : 0;
      Doubles sum{};
      for (std::size_t v = 0; v < vectors; ++v) {
        const Doubles part = (terms[v] + splitter) - splitter;
        sum += part;
        terms[v] -= part;
      }
      *limb += sum_of(sum);
    }
  };
  Doubles terms[Cols + 1][kMost];
  for (std::size_t v = 0; v < vectors; ++v) {
    const auto is_in = convert<std::int64_t>(load<Labels>(labels + v * kStep) == cluster);
    const auto weight = Doubles(Longs(load<Doubles>(weights + v * kStep)) & is_in);
    const auto points = load_points<Cols, T>(leaf.values, leaf.stride, v * kStep);
    NUCLEATE_UNROLL
    for (std::size_t col = 0; col < Cols; ++col) terms[col][v] = weight * points.at[col];
    terms[Cols][v] = weight;
  }
  for (std::size_t col = 0; col < Cols; ++col)
    deposit_all(terms[col], layout.values, record + col, Cols);
  deposit_all(terms[Cols], layout.weights, record + layout.values.limbs * Cols, 1);
}

template <std::size_t Cols, class T>
constexpr BoxKernels kBoxKernels{
    sift<Cols>, reach<Cols>, label<Cols, T>, deposit_rows<Cols, T>, lower<Cols, T>, gain<Cols, T>};

}  // namespace

const BoxKernels& box_kernels(std::size_t cols, bool holds_doubles) {
  return *with_columns<kMaxTreeCols>(cols, [&]<class Count>(Count) {
    return holds_doubles ? &kBoxKernels<Count::value, double> : &kBoxKernels<Count::value, float>;
  });
}

}  // namespace nucleate::cpu::NUCLEATE_SET
