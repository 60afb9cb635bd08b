#include "kmeans/search/selections.hpp"

#include <algorithm>
#include <functional>

namespace nucleate::search {
namespace {

/// Scales the weights to a mean of 1. Drops all the rows if the heaviest is over `widest` times the
/// lightest.
void set_weights(Selection& selection, const std::vector<double>& weights, double widest) {
  const auto [lightest, heaviest] = std::ranges::minmax(weights);
  if (heaviest > lightest * widest) return selection.rows.clear();
  if (heaviest == lightest) return;
  const double mean =
      std::ranges::fold_left(weights, 0.0, std::plus{}) / static_cast<double>(weights.size());
  selection.weights.resize(weights.size());
  std::ranges::transform(weights, selection.weights.begin(),
                         [&](double weight) { return static_cast<float>(weight / mean); });
}

}  // namespace

Selection select_evenly(const Job& job, std::size_t count, Random random) {
  Selection selection{job.points, {}, {}};
  const std::size_t rows = job.points.rows();
  const Magnitudes weights = job.weights.magnitudes();
  if (weights.largest > 1e4 * weights.smallest) return selection;
  // One from each of `count` runs of rows, whose lengths differ by at most one.
  count = std::min(count, rows);
  selection.rows.reserve(count);
  for (std::size_t run = 0, first = 0, excess = 0; run < count; ++run) {
    excess += rows % count;
    const std::size_t length = rows / count + (excess >= count ? 1 : 0);
    excess -= excess >= count ? count : 0;
    const std::size_t row = first + (length == 1 ? 0 : Random::below(random.next(), length));
    if (job.weights[row] > 0) selection.rows.push_back(row);
    first += length;
  }
  random.shuffle(std::span(selection.rows), count);
  if (job.weights.data() != nullptr && !selection.rows.empty()) {
    std::vector<double> own(selection.rows.size());
    std::ranges::transform(selection.rows, own.begin(),
                           [&](std::size_t row) { return job.weights[row]; });
    set_weights(selection, own, 1e4);
  }
  return selection;
}

bool samples_by_cluster(const Job& job, std::size_t each) {
  return job.points.rows() > 2 * each * job.n_clusters;
}

Selection select_by_cluster(const Job& job, std::vector<std::int32_t>& labels, std::size_t each,
                            std::span<const FarRow> outliers, Random random) {
  struct Stratum {
    std::size_t size = 0;
    double weight = 0;
    double step = 0;  ///< The weight between its picks; 0 to take every row.
    double due = 0;
  };
  std::vector<std::pair<std::size_t, double>> picked;
  std::vector<bool> is_outlier(labels.size());
  for (const FarRow& outlier : outliers) {
    picked.emplace_back(outlier.row, job.weights[outlier.row]);
    is_outlier[outlier.row] = true;
  }
  std::vector<Stratum> strata(job.n_clusters);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    strata[labels[row]].size += job.weights[row] > 0 ? 1 : 0;
    strata[labels[row]].weight += is_outlier[row] ? 0 : job.weights[row];
  }
  Selection selection{job.points, {}, {}};
  const bool takes_all = !samples_by_cluster(job, each);
  for (Stratum& stratum : strata) {
    if (stratum.size == 0) return selection;
    if (takes_all || stratum.size <= each) continue;
    stratum.step = stratum.weight / static_cast<double>(each);
    stratum.due = stratum.step * random.uniform();
  }
  // Each step of a cluster's cumulative weight has one pick, at a random place: at even places they
  // could keep in step with a pattern in the rows.
  std::vector<double> passed(job.n_clusters);
  std::vector<std::size_t> picks(job.n_clusters);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (is_outlier[row]) continue;
    const std::int32_t label = labels[row];
    Stratum& stratum = strata[label];
    double weight = stratum.step == 0 ? job.weights[row] : 0;
    passed[label] += job.weights[row];
    while (stratum.step > 0 && stratum.due < passed[label]) {
      weight += stratum.step;
      stratum.due = stratum.step * (static_cast<double>(++picks[label]) + random.uniform());
    }
    if (weight > 0) picked.emplace_back(row, weight);
  }
  if (picked.size() > Sketch::kMostRows) return selection;
  random.shuffle(std::span(picked), picked.size());
  std::vector<double> weights;
  std::vector<std::int32_t> picked_labels;
  for (const auto& [row, weight] : picked) {
    selection.rows.push_back(row);
    weights.push_back(weight);
    picked_labels.push_back(labels[row]);
  }
  labels = std::move(picked_labels);
  set_weights(selection, weights, 1e9);
  return selection;
}

}  // namespace nucleate::search
