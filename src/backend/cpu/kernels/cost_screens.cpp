// Builds one instruction set's table for medoids.

#include NUCLEATE_SET_HEADER
#include "backend/cpu/kernels/cost_tile.hpp"
#include "backend/cpu/kernels/exact.hpp"
#include "backend/cpu/kernels/kept_tile.hpp"
#include "backend/cpu/kernels/near_pairs.hpp"
#include "backend/cpu/kernels/relief_sums.hpp"

namespace nucleate::cpu::NUCLEATE_SET {
namespace {

template <class SetDot>
float encode_row(const Space<float>& space, const float* row, float* buffer, std::byte* out) {
  encode<SetDot>(space, row, SetDot::kRowOffset, buffer, out);
  const auto terms = load<CodeTerms>(out);
  std::int32_t square = 0;
  for (std::size_t col = 0; col < space.cols; ++col) {
    const auto code =
        static_cast<std::int8_t>(static_cast<int>(out[sizeof terms + col]) - SetDot::kRowOffset);
    square += code * code;
  }
  const float floor =
      static_cast<float>(square) * terms.scale * terms.scale * kDown - space.serial.tiny;
  store(out, CodeTerms{.scale = terms.scale, .floor = floor});
  return terms.residual;
}

template <class SetDot>
void pack_codes(const Space<float>& space, const std::byte* const* rows, std::size_t count,
                std::byte* out) {
  const Scan<float> scan{.space = space};
  CodeScreen<SetDot, float>(scan).pack_records(out, SetDot::kRowOffset, [&](std::size_t lane) {
    return lane < count ? rows[lane] : nullptr;
  });
}

std::uint32_t any_near_by_client(const Lines& lines, PairList& list) {
  return lines.wide ? near_by_client<double>(lines, list) : near_by_client<float>(lines, list);
}

std::uint32_t any_near_by_site(const Lines& lines, PairList& list) {
  return lines.wide ? near_by_site<double>(lines, list) : near_by_site<float>(lines, list);
}

std::uint32_t any_add_by_client(const Lines& lines, const ReliefSums& sums) {
  return lines.wide ? add_by_client<double>(lines, sums) : add_by_client<float>(lines, sums);
}

std::uint32_t any_add_by_site(const Lines& lines, const ReliefSums& sums) {
  return lines.wide ? add_by_site<double>(lines, sums) : add_by_site<float>(lines, sums);
}

std::size_t place_of_least(const float* bounds, std::size_t count) {
  constexpr std::size_t kVectors = kPanelWidth / kLanes<Floats>;
  Floats least[kVectors];
  for (Floats& vector : least) vector = splat<Floats>(kInfinity);
  for (std::size_t at = 0; at < count; at += kPanelWidth) {
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      least[v] = min(least[v], load<Floats>(bounds + at + v * kLanes<Floats>));
    }
  }
  for (const Floats vector : least) least[0] = min(least[0], vector);
  const float value = min_of(least[0]);
  for (std::size_t at = 0;; at += kLanes<Floats>) {
    const unsigned found = bits_of(load<Floats>(bounds + at) <= value);
    if (found != 0) return at + __builtin_ctz(found);
  }
}

std::size_t places_at_most(const float* bounds, std::size_t count, float limit,
                           std::uint32_t* places) {
  std::size_t size = 0;
  for (std::size_t at = 0; at < count; at += kLanes<Floats>) {
    const unsigned found = bits_of(load<Floats>(bounds + at) <= limit);
    if (found != 0) append_set_lanes(places, size, at, found);
  }
  return size;
}

void add_rows(const Tile& tile, const float* weights, double* sums) {
  constexpr std::size_t kVectors = kPanelWidth / kLanes<Floats>;
  for (std::size_t at = 0; at < tile.panel_count * kPanelWidth; at += kPanelWidth) {
    Floats parts[kVectors] = {};
    for (std::size_t row = 0; row < tile.row_count; ++row) {
      NUCLEATE_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        parts[v] +=
            load<Floats>(tile.bounds + row * tile.stride + at + v * kLanes<Floats>) * weights[row];
      }
    }
    for (std::size_t lane = 0; lane < kPanelWidth; ++lane) {
      sums[at + lane] += parts[lane / kLanes<Floats>][lane % kLanes<Floats>];
    }
  }
}

template <class SetDot>
constexpr CostKernels make_kernels() {
  CostKernels kernels{.terms_for = terms_for,
                      .sum_tile = sum_tile,
                      .weigh_swaps = weigh_swaps,
                      .center_row = center_row,
                      .bound_tile = bound_tile<SetDot>,
                      .near_by_client = any_near_by_client,
                      .near_by_site = any_near_by_site,
                      .add_by_client = any_add_by_client,
                      .add_by_site = any_add_by_site,
                      .narrow_tile = narrow_tile,
                      .widen_tile = widen_tile,
                      .place_of_least = place_of_least,
                      .places_at_most = places_at_most,
                      .add_rows = add_rows};
  if constexpr (!std::is_void_v<SetDot>) {
    kernels.encode_row = encode_row<SetDot>;
    kernels.pack_codes = pack_codes<SetDot>;
  }
  return kernels;
}

}  // namespace

extern constinit const CostKernels kCostKernels = make_kernels<Dot>();

}  // namespace nucleate::cpu::NUCLEATE_SET
