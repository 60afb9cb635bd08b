#include "kmeans/search/splits.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace nucleate::search {
namespace {

/// In a fixed order that still lets the compiler use vectors. The arrays are padded with zeros.
float dot(const float* a, const float* b, std::size_t cols) {
  std::array<float, 8> lanes{};
  for (std::size_t col = 0; col < cols; col += lanes.size()) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      lanes[lane] += a[col + lane] * b[col + lane];
  }
  return ((lanes[0] + lanes[4]) + (lanes[1] + lanes[5])) +
         ((lanes[2] + lanes[6]) + (lanes[3] + lanes[7]));
}

}  // namespace

Splitter::Splitter(const Partition& partition, std::size_t worker)
    : partition_(partition),
      sketch_(partition.sketch()),
      worker_(worker),
      mean_(sketch_.width()),
      direction_(sketch_.width()),
      next_(sketch_.width()) {}

double Splitter::cut(std::size_t cluster, RowList members, std::size_t refinements, Random random) {
  const std::size_t cols = sketch_.cols();
  const double scale = 1 / partition_.cluster(cluster).weight;
  const double* sum = partition_.sum(cluster);
  for (std::size_t col = 0; col < cols; ++col) {
    mean_[col] = static_cast<float>(sum[col] * scale);
    direction_[col] = -mean_[col];
  }
  const std::uint32_t drawn = draw_member(members, random);
  sketch_.kernels().add_to_floats(sketch_.record(drawn, worker_), 1, direction_.data(), cols);
  for (std::size_t step = 0; step < refinements; ++step) {
    if (!normalise()) return 0;
    refine(members.first(std::min(members.size(), 32 + cols)), drawn);
  }
  if (!normalise()) return 0;
  offsets_.resize(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (i + 2 < members.size()) sketch_.prefetch(members[i + 2]);
    offsets_[i] =
        sketch_.kernels().dot(sketch_.record(members[i], worker_), direction_.data(), cols) -
        mean_offset_;
  }
  return best_cut(members);
}

/// In proportion to its share of the error, so that an outlier is found.
std::uint32_t Splitter::draw_member(RowList members, Random random) const {
  const auto share = [&](std::uint32_t row) {
    return static_cast<double>(partition_.outlook(row).distance) * sketch_.weight(row);
  };
  double left = 0;
  for (const std::uint32_t row : members) left += share(row);
  left *= random.uniform();
  for (const std::uint32_t row : members) {
    left -= share(row);
    if (left < 0) return row;
  }
  return members[Random::below(random.next(), members.size())];
}

bool Splitter::normalise() {
  const float squares = dot(direction_.data(), direction_.data(), sketch_.cols());
  if (!(squares > 1e-36F && squares < 1e38F)) return false;
  const float scale = 1 / std::sqrt(squares);
  for (float& value : direction_) value *= scale;
  mean_offset_ = dot(direction_.data(), mean_.data(), sketch_.cols());
  return true;
}

/// One step of the power method.
void Splitter::refine(RowList members, std::uint32_t drawn) {
  const std::size_t cols = sketch_.cols();
  std::ranges::fill(next_, 0.0F);
  float total = 0;
  float reach = 0;
  const auto take = [&](std::uint32_t row) {
    const std::byte* record = sketch_.record(row, worker_);
    const float pull = (sketch_.kernels().dot(record, direction_.data(), cols) - mean_offset_) *
                       sketch_.weight(row);
    sketch_.kernels().add_to_floats(record, pull, next_.data(), cols);
    total += pull;
    reach += std::abs(pull);
  };
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (i + 2 < members.size()) sketch_.prefetch(members[i + 2]);
    take(members[i]);
  }
  if (drawn > members.back()) take(drawn);
  const float scale = 1 / std::max(reach, 1e-30F);
  for (std::size_t col = 0; col < cols; ++col)
    direction_[col] = (next_[col] - total * mean_[col]) * scale;
}

std::size_t Splitter::bin_of(float offset) const {
  return static_cast<std::size_t>((static_cast<double>(offset) - lowest_) * bins_per_unit_);
}

double Splitter::best_cut(RowList members) {
  const auto [lowest, highest] = std::ranges::minmax(offsets_);
  if (!(highest > lowest)) return 0;
  const std::size_t bins = std::min(kBins, members.size() + 2);
  lowest_ = lowest;
  bins_per_unit_ = (static_cast<double>(bins) - 0.5) / (static_cast<double>(highest) - lowest);
  // Weights, and weighted offsets, from each bin up.
  std::array<double, kBins> weights{};
  std::array<double, kBins> moments{};
  for (std::size_t i = 0; i < members.size(); ++i) {
    const std::size_t bin = bin_of(offsets_[i]);
    weights[bin] += sketch_.weight(members[i]);
    moments[bin] += static_cast<double>(sketch_.weight(members[i])) * offsets_[i];
  }
  for (std::size_t bin = bins - 1; bin > 0; --bin) {
    weights[bin - 1] += weights[bin];
    moments[bin - 1] += moments[bin];
  }
  double best = 0;
  for (std::size_t bin = 1; bin < bins; ++bin) {
    const double below = weights[0] - weights[bin];
    const double moment = moments[bin] - moments[0] * weights[bin] / weights[0];
    const double gain = below > 0 ? moment * moment * weights[0] / (below * weights[bin]) : 0;
    if (gain <= best) continue;
    best = gain;
    cut_ = bin;
  }
  return best;
}

}  // namespace nucleate::search
