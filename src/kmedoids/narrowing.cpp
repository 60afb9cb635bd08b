#include "kmedoids/narrowing.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/labels.hpp"
#include "core/sampler.hpp"
#include "core/sorting.hpp"
#include "kmedoids/alternate.hpp"
#include "kmedoids/labeller.hpp"
#include "kmedoids/swap/swap_search.hpp"

namespace nucleate {
namespace {

/// Nominal cycles for a pass of swap search: about three seconds on two cores.
double work_allowed(Effort effort) { return effort == Effort::high ? 8e10 : 2e10; }

/// Nominal cycles to screen a pair.
double pair_cycles(const CostInput& input) {
  const auto* rows = std::get_if<RowCosts>(&input);
  if (rows == nullptr) return 800;
  const Metric metric = rows->distance->metric;
  const bool is_quick = metric == Metric::euclidean || metric == Metric::sqeuclidean ||
                        metric == Metric::cosine || metric == Metric::jaccard;
  return 2 + static_cast<double>(rows->clients.cols()) / (is_quick ? 48 : 12);
}

/// Half of a cluster's candidates are its most central members, as a few others see them. The rest
/// are random, so that medoids can also move away.
std::vector<Index> nominate(const CostProblem& problem, Indices cluster, std::size_t count,
                            Random random) {
  std::vector<Index> members(cluster.begin(), cluster.end());
  if (members.size() <= count) return members;
  constexpr std::size_t kJudges = 24;
  std::array<Index, kJudges> judges{};
  for (Index& judge : judges) judge = members[Random::below(random.next(), members.size())];
  std::vector<std::pair<double, Index>> ranked;
  ranked.reserve(members.size());
  std::array<double, kJudges> costs{};
  for (const Index& member : members) {
    problem.source().costs({judges, {&member, 1}}, costs.data());
    double sum = 0;
    for (std::size_t i = 0; i < kJudges; ++i) sum += problem.weights[judges[i]] * costs[i];
    ranked.emplace_back(sum, member);
  }
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>((count + 1) / 2);
  std::ranges::nth_element(ranked, end);
  random.shuffle(std::span(members), count / 2);
  members.resize(count / 2);
  std::transform(ranked.begin(), end, std::back_inserter(members),
                 [](auto row) { return row.second; });
  members.shrink_to_fit();
  return members;
}

/// In rising order, with the medoids.
std::vector<Index> choose_candidates(const CostProblem& problem, const Clusters<Index>& clusters,
                                     Indices medoids, std::size_t count, Random random) {
  std::vector<std::vector<Index>> nominees(clusters.size());
  const std::size_t cycles = 32 * problem.clients() / clusters.size() * problem.source().cycles();
  problem.workers.for_ranges({clusters.size(), cycles}, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const std::size_t share =
          (count / clusters.size() + count * clusters[i].size() / problem.clients()) / 2;
      nominees[i] = nominate(problem, clusters[i], share, random.fork(i));
    }
  });
  std::vector<Index> candidates(medoids.begin(), medoids.end());
  for (const auto& rows : nominees) candidates.insert(candidates.end(), rows.begin(), rows.end());
  sort_distinct(candidates);
  return candidates;
}

/// Rows with the weights that they stand for. Costly rows and small clusters are taken more often,
/// so that a far-off handful is not missed.
std::vector<std::pair<Index, double>> choose_sample(const CostProblem& problem,
                                                    const Labelling& labelling, std::size_t medoids,
                                                    std::size_t size, Random random) {
  const Weights& weights = problem.weights;
  std::vector<std::pair<Index, double>> sample;
  if (size >= problem.clients()) {
    for (const Index row : problem.session.all_clients()) sample.emplace_back(row, weights[row]);
    return sample;
  }
  const double loss = total_cost(labelling.costs, weights);
  std::vector<double> cluster_weights(medoids);
  for (Index row = 0; row < problem.clients(); ++row)
    cluster_weights[labelling.labels[row]] += weights[row];
  const auto mass_of = [&](std::size_t row) {
    if (weights[row] == 0) return std::uint64_t{0};
    const double of_cluster = weights[row] / cluster_weights[labelling.labels[row]];
    return to_mass(
        weights[row] * labelling.costs[row] / loss + of_cluster / static_cast<double>(medoids),
        0x1p60);
  };
  const Sampler sampler(problem.clients(), mass_of, problem.workers);
  for (const auto [row, mass] : sampler.spread(size, random.next())) {
    // As a share of the heaviest row's, so that it stays within the limits on weights.
    const double weight = weights[row] / weights.magnitudes().largest;
    sample.emplace_back(row,
                        weight * static_cast<double>(mass) / static_cast<double>(mass_of(row)));
  }
  return sample;
}

/// Swap search on the problem of the sample and the candidates alone.
Outcome search_sample(const CostProblem& whole, Indices medoids, Indices candidates,
                      const std::vector<std::pair<Index, double>>& sample, SwapPlan plan,
                      Random random) {
  std::vector<Index> rows(candidates.begin(), candidates.end());
  for (const auto& [row, weight] : sample) rows.push_back(row);
  sort_distinct(rows);
  const auto place_of = [&](Index row) {
    return static_cast<Index>(std::ranges::lower_bound(rows, row) - rows.begin());
  };
  const auto places_of = [&](Indices list) {
    std::vector<Index> places(list.size());
    std::ranges::transform(list, places.begin(), place_of);
    return places;
  };
  std::vector<double> weight_values(rows.size());
  for (const auto& [row, weight] : sample) weight_values[place_of(row)] = weight;
  const Weights weights(weight_values, rows.size());

  CostJob job = whole.job;
  job.subset = rows;
  const auto session = open_cost_session(job, whole.workers);
  const std::vector<Index> candidate_places = places_of(candidates);
  plan.candidates = candidate_places;
  Outcome outcome =
      swap_search({job, *session, weights, whole.workers}, places_of(medoids), plan, random);
  for (Index& site : outcome.sites) site = rows[site];
  return outcome;
}

}  // namespace

bool can_afford_swap(const CostInput& input, std::size_t rows, Effort effort) {
  const auto* matrix = std::get_if<CostMatrix>(&input);
  if (matrix != nullptr && matrix->layout() != CostMatrix::Layout::computed) return true;
  return static_cast<double>(rows) * static_cast<double>(rows) * pair_cycles(input) <=
         work_allowed(effort);
}

NarrowingPlan::NarrowingPlan(const CostInput& input, std::size_t rows, std::size_t medoids,
                             Effort effort, std::size_t max_iter)
    : rows(rows),
      medoids(medoids),
      effort(effort),
      max_iter(max_iter),
      rounds(effort == Effort::low ? 1 : 2) {
  const auto pairs = static_cast<std::size_t>(work_allowed(effort) / 4 / pair_cycles(input));
  const std::size_t scale = effort == Effort::high ? 2 : 1;
  sample_size =
      std::clamp<std::size_t>(200 * medoids, 50'000, std::max<std::size_t>(200'000, 16 * medoids)) *
      scale;
  sample_size = std::min({sample_size, rows, std::max(pairs / 200, 16 * medoids)});
  candidate_count =
      std::clamp(pairs / sample_size, 6 * medoids, std::max(12 * medoids, 2000 * scale));
  // Under these, a cluster's best member is found from its mean, without comparing pairs.
  const auto* given = std::get_if<RowCosts>(&input);
  const bool has_mean = given != nullptr && (given->distance->metric == Metric::sqeuclidean ||
                                             given->distance->metric == Metric::cosine);
  refining_candidates = has_mean ? rows : std::max<std::size_t>(pairs / 8 / rows, 16);
}

MemoryNeeds NarrowingPlan::needs(const CostInput& input) const {
  const std::size_t part = std::min(rows, sample_size + candidate_count + medoids + 1);
  const MemoryNeeds session = cost_session_needs(input, part, medoids);
  const MemoryNeeds search = swap_search_needs(part, part, medoids);
  return {alternate_needs(rows, medoids).shared + session.shared + search.shared + 40 * part,
          session.per_thread + search.per_thread};
}

Outcome narrowed_search(const CostProblem& problem, std::vector<Index> medoids,
                        const NarrowingPlan& plan, Random random) {
  std::size_t passes = 0;
  Labelling labelling = label_clients(problem, medoids);
  double loss = total_cost(labelling.costs, problem.weights);
  for (std::size_t round = 0; round < plan.rounds && loss > 0 && passes < plan.max_iter; ++round) {
    const Random own = random.fork(round);
    const std::vector<Index> candidates =
        choose_candidates(problem, Clusters<Index>(labelling.labels, medoids.size()), medoids,
                          plan.candidate_count, own.fork(0));
    const auto sample =
        choose_sample(problem, labelling, medoids.size(), plan.sample_size, own.fork(1));
    const Effort effort = round + 1 == plan.rounds ? plan.effort : Effort::low;
    Outcome found =
        search_sample(problem, medoids, candidates, sample,
                      {.effort = effort, .max_passes = plan.max_iter - passes}, own.fork(2));
    passes += found.n_iter;
    // What helps a sample may not help all rows.
    Labelling next = label_clients(problem, found.sites);
    const double next_loss = total_cost(next.costs, problem.weights);
    if (next_loss >= loss) continue;
    loss = next_loss;
    labelling = std::move(next);
    medoids = std::move(found.sites);
  }
  labelling = {};
  if (passes == plan.max_iter) return {std::move(medoids), {}, passes, StopReason::max_iter};
  Outcome outcome =
      alternate(problem, std::move(medoids), {plan.max_iter - passes, plan.refining_candidates});
  outcome.n_iter += passes;
  return outcome;
}

}  // namespace nucleate
