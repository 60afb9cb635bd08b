// The least loss is convex in the number of clusters. So some price for each cluster makes k of
// them best, and searching for it takes a few passes whatever k is (Aggarwal, Schieber and
// Tokuyama, 1994).

#include "kmeans/line/optimum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "backend/gpu_memory.hpp"
#include "core/memory_budget.hpp"
#include "core/sorting.hpp"
#include "kmeans/line/priced_cuts.hpp"

namespace nucleate {
namespace {

struct Priced {
  Partition partition;
  double price;
};

std::vector<Spot> spots_of(const Job& job, Workers& workers) {
  const OnHost on_host(job.points);
  const MatrixView points = on_host;
  const Buffer<Keyed> rows(job.points.rows());
  std::size_t count = 0;
  for (std::size_t row = 0; row < job.points.rows(); ++row) {
    if (job.weights[row] > 0) rows[count++] = {points(row, 0), row};
  }
  sort_by_key({rows.data(), count}, workers);
  std::vector<Spot> spots;
  spots.reserve(count);
  prefer_huge_pages(spots.data(), count * sizeof(Spot));
  for (const auto [place, row] : std::span(rows.data(), count)) {
    if (row % (1 << 20) == 0) workers.poll();
    if (spots.empty() || spots.back().place != place) spots.push_back({place, 0});
    spots.back().weight += job.weights[row];
  }
  return spots;
}

/// At most an eighth as many spots. Runs end at wide gaps, so that outliers stay apart.
std::vector<Spot> coarsen(Line line) {
  constexpr std::size_t kRun = 16;
  const double widest = (line.back().place - line.front().place) * kRun / std::ssize(line);
  std::vector<Spot> coarse;
  for (std::size_t begin = 0, end = 0; begin < line.size(); begin = end) {
    const std::size_t most = std::min(line.size(), begin + kRun);
    while (end < most && line[end].place - line[begin].place <= widest) ++end;
    const Spread run = spread_of(line, begin, end);
    coarse.push_back({std::min(run.anchor + run.mean, line[end - 1].place), run.weight});
  }
  return coarse;
}

/// A price far above the loss drowns it in rounding. Any price above the loss gives the same count.
Priced solve_precisely(PricedCuts& cuts, double price) {
  Partition partition = cuts.solve(price);
  while (partition.loss > 0 && price > 1024 * partition.loss) {
    price = 2 * partition.loss;
    partition = cuts.solve(price);
  }
  return {std::move(partition), price};
}

/// Where two partitions are best at one price, so is one of any size between: it follows the finer
/// up to a cluster that lies within one of the coarser's.
Partition splice(const Partition& coarser, const Partition& finer, std::size_t size) {
  const std::size_t extra = size - coarser.size();
  std::size_t i = 1;
  while (finer.cuts[i + extra] > coarser.cuts[i]) ++i;
  Partition spliced{{finer.cuts.data(), finer.cuts.data() + i + extra}};
  spliced.cuts.insert(spliced.cuts.end(), &coarser.cuts[i], &coarser.cuts.back() + 1);
  return spliced;
}

Partition singletons(Line line) {
  Partition partition{std::vector<std::size_t>(line.size() + 1)};
  std::ranges::iota(partition.cuts, 0);
  return partition;
}

/// For 1 < k < the number of spots.
Priced best_partition(Line line, std::size_t k, Workers& workers) {
  Priced few{{{0, line.size()}, spread_of(line, 0, line.size()).loss},
             std::numeric_limits<double>::infinity()};
  Priced many{{}, 0};  // Without cuts, it stands for singletons.
  const auto many_size = [&] {
    return many.partition.cuts.empty() ? line.size() : many.partition.size();
  };
  // For smooth data the price falls as the cube of the count.
  const auto rescaled = [k](double price, std::size_t size) {
    const double ratio = static_cast<double>(size) / static_cast<double>(k);
    return price * ratio * ratio * ratio;
  };
  double guess = line.size() > 256 * k ? best_partition(coarsen(line), k, workers).price
                                       : rescaled(2 * few.partition.loss, 1);
  workers.poll();
  PricedCuts cuts(line, workers);
  for (std::size_t step = 1;; ++step) {
    const bool is_chord = !(many.price < guess && guess < few.price);
    const double chord = (few.partition.loss - many.partition.loss) /
                         static_cast<double>(many_size() - few.partition.size());
    Priced found = solve_precisely(cuts, is_chord ? std::max(chord, 0.0) : guess);
    const std::size_t size = found.partition.size();
    if (size == k) return found;
    const bool is_closer = few.partition.size() < size && size < many_size();
    if (is_chord && !is_closer) {
      if (many.partition.cuts.empty()) many.partition = singletons(line);
      return {splice(few.partition, many.partition, k), found.price};
    }
    guess = is_closer ? rescaled(found.price, size) : 0;
    (size < k ? few : many) = std::move(found);
    if (step % 4 == 0 && is_closer) guess = std::sqrt(few.price) * std::sqrt(many.price);
  }
}

}  // namespace

Matrix optimal_centers_on_line(const Job& job, Workers& workers) {
  const std::size_t k = job.n_clusters;
  const std::size_t row_bytes = sizeof(Spot) + PricedCuts::kBytesPerSpot + sizeof(std::size_t);
  check_budget(job.max_memory, job.held_bytes + job.points.rows() * row_bytes + 256 * k);
  workers.report({"optimising"});
  const std::vector<Spot> line = spots_of(job, workers);
  const Partition partition =
      line.size() <= k ? singletons(line) : best_partition(line, k, workers).partition;
  std::vector<double> centers;
  for (std::size_t c = 0; c < partition.size(); ++c) {
    const Spread cluster = spread_of(line, partition.cuts[c], partition.cuts[c + 1]);
    centers.push_back(cluster.anchor + cluster.mean);
    workers.poll();
  }
  centers.resize(k, centers.front());
  return {job.center_type, MatrixView(centers.data(), k, 1)};
}

}  // namespace nucleate
