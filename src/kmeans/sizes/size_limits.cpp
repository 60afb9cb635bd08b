#include "kmeans/sizes/size_limits.hpp"

#include <algorithm>
#include <utility>

#include "backend/loss_sums.hpp"
#include "core/labels.hpp"
#include "core/reference_distance.hpp"
#include "core/typed_rows.hpp"
#include "kmeans/means.hpp"
#include "kmeans/sizes/offers.hpp"

namespace nucleate::sizes {
namespace {

/// Moves arbitrary rows until the limits hold.
void force_into(Limits limits, std::vector<std::int32_t>& labels, std::vector<std::size_t> sizes) {
  const auto level = [&](std::size_t size) {
    std::size_t to = 0;
    for (std::int32_t& label : labels) {
      while (to < sizes.size() && sizes[to] >= size) ++to;
      if (to == sizes.size()) return;
      if (sizes[label] <= size) continue;
      --sizes[label];
      ++sizes[to];
      label = static_cast<std::int32_t>(to);
    }
  };
  level(limits.least);
  level(limits.most);
}

/// One auction a call, each starting from the last one's prices.
class Market {
 public:
  struct Outcome {
    double cost;
    double saving;
  };

  Market(const Job& job, const KMeansOptions& options, Limits limits, double free_loss,
         Workers& workers)
      : offers_(job, device_named(options.execution.device), free_loss, workers),
        limits_(limits),
        precision_(Offers::are_complete(job) ? 1e-4 : 5e-4),
        prices_(job.n_clusters),
        workers_(workers) {}

  /// The labels must keep to the limits, and change only for the better.
  Outcome assign(MatrixView centers, std::vector<std::int32_t>& labels) {
    const std::span<const Offer> offers = offers_.list(centers, labels, prices_);
    const std::size_t depth = offers_.depth();
    double before = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) before += offers[row * depth].cost;
    if (before == 0) return {0, 0};
    const double slack = precision_ * before / static_cast<double>(labels.size());
    const auto taken = Auction(offers, depth, limits_, prices_, workers_).run(slack);
    double cost = 0;
    double dearest = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      cost += offers[row * depth + taken[row]].cost;
      dearest = std::max<double>(dearest, offers[row * depth + taken[row]].cost);
    }
    rein_in_prices(dearest);
    if (!(cost < before * (1 - 1e-7))) return {before, 0};
    for (std::size_t row = 0; row < labels.size(); ++row) {
      labels[row] = offers[row * depth + taken[row]].cluster;
    }
    return {cost, before - cost};
  }

 private:
  /// Prices that no offer ties to the rest can drift without end, and would spoil the next offers.
  void rein_in_prices(double dearest) {
    std::vector<double> sorted = prices_;
    std::ranges::sort(sorted);
    const double middle = limits_.least == limits_.most ? sorted[sorted.size() / 2] : 0;
    for (double& price : prices_) price = std::clamp(price - middle, -2 * dearest, 2 * dearest);
  }

  Offers offers_;
  Limits limits_;
  double precision_;
  std::vector<double> prices_;
  Workers& workers_;
};

double loss_of(const Job& job, const KMeansResult& result, Workers& workers) {
  LossSums sums(job.weights, workers);
  workers.for_ranges({job.points.rows(), job.points.cols() + 20, 1024}, [&](Range rows) {
    std::vector<double> distances(rows.size());
    with_element_type(job.center_type, [&]<class T>(T) {
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        distances[row - rows.begin] =
            reference_distance(fetch_row<T>(job.points, row),
                               row_of<T>(result.centers, result.labels[row]), job.points.cols());
      }
    });
    sums.add(rows, distances.data());
  });
  return sums.total().value();
}

/// The share of the loss that a round must gain for another to follow.
double least_gain(const Job& job, const KMeansOptions& options) {
  if (options.tol == 0 || Offers::are_complete(job)) return 0;
  return options.effort == Effort::low ? 2e-2 : options.effort == Effort::medium ? 3e-3 : 1e-4;
}

}  // namespace

std::size_t least_bytes(const Job& job) { return Offers::least_bytes(job); }

void enforce_limits(const Job& job, const KMeansOptions& options, Workers& workers,
                    KMeansResult& result) {
  const std::size_t rows = job.points.rows();
  // A cluster that the first prices emptied would stay so.
  const Limits limits{std::max<std::size_t>(options.size_min, 1),
                      options.size_max == 0 ? rows : std::min(options.size_max, rows)};
  const auto [fewest, most] = std::ranges::minmax(result.sizes);
  if (fewest >= options.size_min && most <= limits.most) return;

  Market market(job, options, limits, result.inertia, workers);
  force_into(limits, result.labels, result.sizes);
  // The first offers know no prices, so some of the forced rows may find nothing better.
  const auto assign = [&](int auctions) {
    Market::Outcome outcome = market.assign(result.centers, result.labels);
    for (double saving = outcome.saving; --auctions > 0 && saving > outcome.cost / 10;) {
      const Market::Outcome next = market.assign(result.centers, result.labels);
      saving = next.saving;
      outcome = {next.cost, outcome.saving + saving};
    }
    return outcome;
  };
  double cost = assign(3).cost;
  result.stop_reason = StopReason::max_iter;
  for (std::size_t round = 0; round < options.max_iter; ++round) {
    workers.report({"keeping to the sizes", round, options.max_iter});
    write_means({job.points, {}, result.labels, [&](std::size_t row) { return job.weights[row]; }},
                job.is_spherical, result.centers, workers);
    const Market::Outcome outcome = assign(2);
    const double gain = std::exchange(cost, outcome.cost) - outcome.cost;
    result.n_iter = std::min(result.n_iter + 1, options.max_iter);
    if (outcome.saving > 0 && gain > least_gain(job, options) * cost) continue;
    result.stop_reason = outcome.saving > 0 ? StopReason::tol : StopReason::converged;
    break;
  }
  result.inertia = loss_of(job, result, workers);
  result.sizes = sizes_of(result.labels, job.n_clusters);
}

}  // namespace nucleate::sizes
