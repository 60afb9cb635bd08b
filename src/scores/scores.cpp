#include "nucleate/scores.hpp"

#include <algorithm>
#include <cmath>

#include "backend/gpu_memory.hpp"
#include "core/errors.hpp"
#include "core/reference_distance.hpp"
#include "core/typed_rows.hpp"
#include "core/workers.hpp"
#include "nucleate/assign.hpp"
#include "scores/members.hpp"

namespace nucleate {
namespace {

/// Each cluster's mean, and how far its rows lie from it.
struct Spreads {
  Matrix means;
  std::vector<double> squares;
  std::vector<double> radii;  ///< Mean distances.
};

Spreads spreads_of(MatrixView points, const Members& members, Workers& workers) {
  const std::size_t k = members.ends.size();
  const std::size_t cols = points.cols();
  Spreads spreads{Matrix(ElementType::float64, k, cols), std::vector<double>(k),
                  std::vector<double>(k)};
  workers.for_ranges({k, points.rows() / k * (cols + 50)}, [&](Range clusters) {
    std::vector<double> values(cols);
    for (std::size_t c = clusters.begin; c < clusters.end; ++c) {
      const auto rows = std::span(members.rows).subspan(members.begin(c), members.size(c));
      const auto size = static_cast<double>(rows.size());
      auto* mean = mutable_row_of<double>(spreads.means, c);
      for (const std::size_t row : rows) {
        convert_row(points, row, values.data());
        for (std::size_t col = 0; col < cols; ++col) mean[col] += values[col];
      }
      for (std::size_t col = 0; col < cols; ++col) mean[col] /= size;
      for (const std::size_t row : rows) {
        convert_row(points, row, values.data());
        const double square = reference_distance(values.data(), mean, cols);
        spreads.squares[c] += square;
        spreads.radii[c] += std::sqrt(square) / size;
      }
    }
  });
  return spreads;
}

/// The variance between the clusters over that within them.
double calinski_harabasz(const Spreads& spreads, const Members& members) {
  const std::size_t cols = spreads.means.cols();
  const auto rows = static_cast<double>(members.rows.size());
  const auto k = static_cast<double>(members.ends.size());
  std::vector<double> middle(cols);
  for (std::size_t c = 0; c < members.ends.size(); ++c) {
    for (std::size_t col = 0; col < cols; ++col)
      middle[col] += spreads.means(c, col) * static_cast<double>(members.size(c)) / rows;
  }
  double between = 0;
  double within = 0;
  for (std::size_t c = 0; c < members.ends.size(); ++c) {
    between += static_cast<double>(members.size(c)) *
               reference_distance(row_of<double>(spreads.means, c), middle.data(), cols);
    within += spreads.squares[c];
  }
  return within == 0 ? Scores::kNone : between * (rows - k) / (within * (k - 1));
}

/// The mean over the clusters of the worst ratio of two radii to the gap between the means.
double davies_bouldin(const Spreads& spreads, const Execution& execution) {
  constexpr std::size_t kBlock = 256;
  const std::size_t k = spreads.means.rows();
  double sum = 0;
  for (std::size_t first = 0; first < k; first += kBlock) {
    std::vector<double> gaps(std::min(kBlock, k - first) * k);
    transform(slice(spreads.means, first, gaps.size() / k), spreads.means, gaps,
              {"cpu", execution.n_threads});
    for (std::size_t i = 0; i < gaps.size() / k; ++i) {
      double worst = 0;
      for (std::size_t c = 0; c < k; ++c) {
        if (gaps[i * k + c] > 0)
          worst = std::max(worst, (spreads.radii[first + i] + spreads.radii[c]) / gaps[i * k + c]);
      }
      sum += worst;
    }
  }
  return sum / static_cast<double>(k);
}

}  // namespace

Scores score_clustering(MatrixView points, std::span<const std::int32_t> labels,
                        SilhouetteOptions options) {
  if (options.sample_size == 0) options.sample_size = 20'000;
  const OnHost on_host(points);
  points = on_host;
  Scores scores;
  if (const Members sample(labels, points.rows(), options.sample_size, options.seed);
      sample.can_be_scored()) {
    scores.silhouette = silhouette_score(points, labels, options);
    scores.silhouette_rows = sample.rows.size();
  }
  const Members members(labels, points.rows());
  const Metric metric = options.distance.metric;
  if (!members.can_be_scored() || metric == Metric::gower || metric == Metric::haversine)
    return scores;
  Workers workers(options.execution);
  const Spreads spreads = spreads_of(points, members, workers);
  scores.calinski_harabasz = calinski_harabasz(spreads, members);
  scores.davies_bouldin = davies_bouldin(spreads, options.execution);
  return scores;
}

Scores score_clustering(const CostMatrix& costs, std::span<const std::int32_t> labels,
                        const Execution& execution) {
  if (!Members(labels, costs.clients()).can_be_scored()) return {};
  return {silhouette_score(costs, labels, execution), costs.clients()};
}

std::size_t recommend(std::span<const Scores> candidates) {
  if (candidates.empty()) reject("there is no number of clusters to choose from");
  const auto merit = [](const Scores& scores) {
    return std::isnan(scores.silhouette) ? -2 : scores.silhouette;
  };
  return std::ranges::max_element(candidates, {}, merit) - candidates.begin();
}

}  // namespace nucleate
