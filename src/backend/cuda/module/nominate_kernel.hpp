// Each row's lowest scores, for 32 rows and 8 targets a step. The lanes are laid out as in the
// tensor cores' m16n8k32 product: lane 4g + s has rows g, g + 8, g + 16 and g + 24, and targets 2s
// and 2s + 1.
#pragma once

#include "backend/cuda/module/scores.hpp"
#include "core/arithmetic.hpp"

namespace nucleate::cuda {

inline constexpr unsigned kRowsPerLane = 4;
inline constexpr unsigned kTargetsPerStep = 8;

struct alignas(8) ProductPair {
  std::int32_t values[2];
};

/// Sixteen codes.
struct alignas(16) CodeRun {
  std::int32_t words[4];
};

/// Adds the products of two words from each lane, which is 32 codes of every row.
__device__ inline void multiply_add(const std::int32_t* upper, const std::int32_t* lower,
                                    const std::int32_t* target, ProductPair* sums) {
#ifdef __CUDACC__
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(sums[0].values[0]), "+r"(sums[0].values[1]), "+r"(sums[1].values[0]),
        "+r"(sums[1].values[1])
      : "r"(upper[0]), "r"(lower[0]), "r"(upper[1]), "r"(lower[1]), "r"(target[0]), "r"(target[1]));
#else
  stand_in::mma_m16n8k32({upper[0], lower[0], upper[1], lower[1]}, {target[0], target[1]},
                         sums[0].values, sums[1].values);
#endif
}

/// A lane's products, by the tensor cores. The rows stay in registers. A dot product does not care
/// for the order of its terms, so each lane loads whole runs.
template <std::size_t Depth>
class LaneProducts {
 public:
  __device__ LaneProducts(const Nominate<Depth>& k, const std::size_t* items, unsigned lane)
      : depth_(static_cast<unsigned>(k.depth)),
        offset_(lane % 4 * sizeof(CodeRun)),
        targets_(k.target_codes + lane / 4 * k.depth) {
    for (unsigned i = 0; i < kRowsPerLane; ++i) {
      load(k.row_codes + pick(k.picks, items[i]) * k.depth, rows_[i]);
    }
  }

  __device__ void find(std::size_t first_target, ProductPair* sums) const {
    CodeRun target[kRuns];
    load(targets_ + first_target * depth_, target);
    for (unsigned i = 0; i < kRowsPerLane; ++i) sums[i] = {};
    NUCLEATE_OVERLAP_LOADS
    for (unsigned run = 0; run < kRuns; ++run) {
      if (run * kStride >= depth_) break;
      for (unsigned word = 0; word < 4; word += 2) {
        for (unsigned i = 0; i < kRowsPerLane; i += 2) {
          multiply_add(rows_[i][run].words + word, rows_[i + 1][run].words + word,
                       target[run].words + word, sums + i);
        }
      }
    }
  }

 private:
  static constexpr unsigned kStride = 4 * sizeof(CodeRun);
  static constexpr unsigned kRuns = Depth / kStride;

  __device__ void load(const std::int8_t* codes, CodeRun* runs) const {
    NUCLEATE_OVERLAP_LOADS
    for (unsigned run = 0; run < kRuns; ++run) {
      const unsigned at = run * kStride + offset_;
      runs[run] = at < depth_ ? *reinterpret_cast<const CodeRun*>(codes + at) : CodeRun{};
    }
  }

  unsigned depth_;
  unsigned offset_;
  const std::int8_t* targets_;
  CodeRun rows_[kRowsPerLane][kRuns];
};

/// The same from memory.
template <>
class LaneProducts<0> {
 public:
  __device__ LaneProducts(const Nominate<0>& k, const std::size_t* items, unsigned lane) {
    for (unsigned i = 0; i < kRowsPerLane; ++i) {
      rows_[i] = k.products.values + items[i] * k.products.stride + std::size_t{lane % 4} * 2;
    }
  }

  __device__ void find(std::size_t first_target, ProductPair* sums) const {
    for (unsigned i = 0; i < kRowsPerLane; ++i) {
      sums[i] = *reinterpret_cast<const ProductPair*>(rows_[i] + first_target);
    }
  }

 private:
  const std::int32_t* rows_[kRowsPerLane];
};

__device__ inline void enter(Podium& podium, std::int32_t key) {
  for (std::int32_t& held : podium.keys) {
    const std::int32_t higher = std::max(held, key);
    held = std::min(held, key);
    key = higher;
  }
}

template <std::size_t Depth>
__device__ void run(const Nominate<Depth>& k, std::size_t item, unsigned lane) {
  // Neighbouring warps share a segment, and so find its targets in the cache.
  const std::size_t groups = ceil_div(k.count, Nominate<Depth>::kRows);
  const std::size_t segment = item / groups;
  const std::size_t first_item = item % groups * Nominate<Depth>::kRows + lane / 4;
  std::size_t items[kRowsPerLane];
  Scores scores[kRowsPerLane];
  Podium podiums[kRowsPerLane];
  for (std::size_t i = 0; i < kRowsPerLane; ++i) {
    items[i] = std::min(first_item + 8 * i, k.count - 1);
    scores[i] = Scores(k.products.row_infos[pick(k.picks, items[i])]);
    podiums[i] = {{kVacantKey, kVacantKey, kVacantKey}};
  }
  const LaneProducts<Depth> products(k, items, lane);
  const std::size_t first = segment * k.shortlists.segment_size;
  const auto size =
      static_cast<unsigned>(std::min(k.target_count - first, k.shortlists.segment_size));
  const CodeInfo* infos = k.products.target_infos + first;

  const auto score = [&](unsigned at, const ProductPair* pairs, bool is_whole) {
    for (unsigned j = 0; j < 2; ++j) {
      const unsigned place = at + lane % 4 * 2 + j;
      if (!is_whole && place >= size) break;
      const CodeInfo target = infos[place];
      for (unsigned i = 0; i < kRowsPerLane; ++i) {
        enter(podiums[i], key_of(scores[i].low(pairs[i].values[j], target), at / 4 + j));
      }
    }
  };
  // Stored products come from far away, so several steps' worth are asked for at once.
  constexpr unsigned kSteps = Depth == 0 ? 4 : Depth <= 128 ? 2 : 1;
  ProductPair pairs[kSteps][kRowsPerLane];
  unsigned at = 0;
  for (; at + kSteps * kTargetsPerStep <= size; at += kSteps * kTargetsPerStep) {
    for (unsigned i = 0; i < kSteps; ++i)
      products.find(first + (at + i * kTargetsPerStep), pairs[i]);
    NUCLEATE_OVERLAP_LOADS
    for (unsigned i = 0; i < kSteps; ++i) score(at + i * kTargetsPerStep, pairs[i], true);
  }
  for (; at < size; at += kTargetsPerStep) {
    products.find(first + at, pairs[0]);
    score(at, pairs[0], false);
  }

  for (std::size_t i = 0; i < kRowsPerLane; ++i) {
    const std::size_t own = first_item + 8 * i;
    if (own >= k.count) continue;
    k.shortlists.podiums[(own * k.shortlists.segments + segment) * Podium::kPerSegment + lane % 4] =
        podiums[i];
  }
}

}  // namespace nucleate::cuda
