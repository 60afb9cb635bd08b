#include "kmeans/search/routes.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "kmeans/means.hpp"
#include "kmeans/search/budget.hpp"
#include "kmeans/search/search.hpp"
#include "kmeans/search/selections.hpp"

namespace nucleate::search {
namespace {

constexpr std::size_t kFewestRows = 4096;

bool suits_codes(const Job& job, const KMeansOptions& options) {
  // In small clusters, heavy rows are best alone. Seeds find them, and a start from random rows
  // does not.
  const auto [lightest, heaviest] = job.weights.magnitudes();
  const bool needs_seeds = heaviest > 2 * lightest && job.points.rows() < 16 * job.n_clusters;
  return Sketch::suits_codes(job.points.cols()) && !needs_seeds &&
         !wanders(options.effort, job.points.rows(), job.points.cols());
}

std::size_t coded_rows(const Job& job, Effort effort) {
  const std::size_t each = budget_for(effort).coded_rows;
  // Beside the pass that labels every row, a twelfth of them cost little.
  const std::size_t fewest =
      std::max(kFewestRows, std::min(job.points.rows() / 12, 3 * each * job.n_clusters));
  const std::size_t most = each == 0 ? Sketch::kMostRows : std::max(each * job.n_clusters, fewest);
  return std::min({job.points.rows(), most, Sketch::kMostRows});
}

/// A pass of a search on floats costs several of Lloyd's, so a run that is held to a few dozen
/// passes can afford only a light one.
Effort effort_from_seeds(const KMeansOptions& options) {
  return options.effort == Effort::medium && options.max_iter <= 32 ? Effort::low : options.effort;
}

/// A few clusters get more than their budget, so that the sample can tell near optima apart.
std::size_t sampled_rows_each(const Job& job, Effort effort) {
  const std::size_t fewest = effort == Effort::high
                                 ? kFewestRows
                                 : std::clamp(job.points.rows() / 4, kFewestRows / 4, kFewestRows);
  return std::max(budget_for(effort).sampled_rows, fewest / job.n_clusters);
}

/// What each thread needs.
std::size_t desk_bytes(const Job& job) { return 256 * job.points.cols() + 32768; }

/// Half the passes are left for Lloyd.
std::size_t most_passes(const KMeansOptions& options) {
  return std::min(options.max_iter / 2, std::size_t{1} << 20);
}

Shares shares_of(const Job& job, const KMeansOptions& options) {
  if (job.weights.data() != nullptr) return {};  // The limits are on rows.
  const auto rows = static_cast<double>(job.points.rows());
  return {static_cast<double>(options.size_min) / rows,
          options.size_max == 0 ? 1 : static_cast<double>(options.size_max) / rows};
}

/// `search` takes the sketch and the plan.
template <class Search>
std::optional<Found> find(const Route& route, const Selection& selection, Sketch::Form form,
                          std::size_t spare, const Search& search) {
  const Job& job = route.job;
  const KMeansOptions& options = route.options;
  Workers& workers = route.workers;
  const Effort effort = form == Sketch::Form::codes ? options.effort : effort_from_seeds(options);
  const Plan plan{job.n_clusters,
                  effort,
                  most_passes(options) * job.points.rows(),
                  shares_of(job, options),
                  route.random.fork(1),
                  route.checkpoint.within(form == Sketch::Form::codes ? "codes" : "floats")};
  std::optional<Outcome> outcome;
  {
    std::size_t kept_bytes = Sketch::default_bytes(job.points);
    if (job.max_memory != 0) {
      workers.limit(2 + spare / 2 / desk_bytes(job));
      kept_bytes = spare - std::min(spare, workers.count() * (desk_bytes(job) + (512 << 10)));
    }
    Sketch sketch(selection,
                  {.form = form,
                   .device = device_named(options.execution.device),
                   .kept_bytes = kept_bytes,
                   .is_spherical = job.is_spherical,
                   .total_weight = job.weights.total(job.points.rows())},
                  workers);
    outcome = search(sketch, plan);
  }
  if (!outcome) return std::nullopt;
  const auto weight_of = [&](std::size_t i) {
    return form == Sketch::Form::codes ? job.weights[selection.rows[i]] : selection.weight(i);
  };
  Matrix centers(job.center_type, job.n_clusters, job.points.cols());
  write_means({selection.points, selection.rows, outcome->labels, weight_of}, job.is_spherical,
              centers, workers);
  return Found{std::move(centers),
               std::min(ceil_div(outcome->visits, job.points.rows()), most_passes(options)),
               outcome->visits >= plan.most_visits};
}

}  // namespace

std::size_t least_bytes(const Job& job, const KMeansOptions& options) {
  const std::size_t k = job.n_clusters;
  const std::size_t coded = suits_codes(job, options) ? coded_rows(job, options.effort) : 0;
  const std::size_t sampled =
      std::min(job.points.rows(), 2 * sampled_rows_each(job, effort_from_seeds(options)) * k);
  // The rest of its needs are met by a session's, which are idle meanwhile: 8 bytes a row, and four
  // copies of the centres.
  const std::size_t cluster_bytes = 16 * round_up(job.points.cols(), 16) + 256;
  const std::size_t row_bytes = options.checkpoint.empty() ? 56 : 104;
  return std::max(coded, sampled) * row_bytes + (k + 16) * cluster_bytes + 2 * desk_bytes(job);
}

std::optional<Found> search_codes(const Route& route, std::size_t spare) {
  const Job& job = route.job;
  if (!suits_codes(job, route.options)) return std::nullopt;
  const Selection selection =
      select_evenly(job, coded_rows(job, route.options.effort), route.random.fork(0));
  if (selection.rows.size() <= job.n_clusters) return std::nullopt;
  return find(route, selection, Sketch::Form::codes, spare, search_from_scratch);
}

Found improve_seeds(const Route& route, Matrix seeds, Session& session) {
  const Job& job = route.job;
  session.assign(seeds);
  const std::size_t each = sampled_rows_each(job, effort_from_seeds(route.options));
  std::vector<FarRow> outliers;
  if (samples_by_cluster(job, each))
    outliers = session.farthest(seeds, job.n_clusters + 128).sorted();
  std::vector<std::int32_t> labels = session.take_labels();
  Selection selection = select_by_cluster(job, labels, each, outliers, route.random.fork(0));
  if (selection.rows.empty()) return {std::move(seeds)};
  Matrix on_host;
  if (job.points.gpu()) {
    selection.points = on_host = session.rows(selection.rows);
    std::ranges::iota(selection.rows, 0);
  }
  auto found =
      find(route, selection, Sketch::Form::floats, 0,
           [&](Sketch& sketch, const Plan& plan) { return search_from(labels, sketch, plan); });
  return found ? std::move(*found) : Found{std::move(seeds)};
}

}  // namespace nucleate::search
