#include "backend/cpu/medoids/cpu_cost_session.hpp"

#include <algorithm>
#include <numeric>

#include "backend/cpu/medoids/matrix_scanner.hpp"
#include "backend/cpu/medoids/pair_finder.hpp"
#include "backend/cpu/medoids/row_scanner.hpp"
#include "backend/cpu/medoids/row_searches.hpp"
#include "backend/plain_cost_session.hpp"
#include "backend/sources/moments.hpp"
#include "core/arithmetic.hpp"

namespace nucleate::cpu {
namespace {

/// What rows and matrices share: both find near pairs by a scanner.
class ScanningSession : public PlainCostSession {
 public:
  ScanningSession(std::unique_ptr<CostSource> source, Workers& workers)
      : PlainCostSession(std::move(source), "cpu", workers) {}

  void near_pairs(Indices clients, const double* radii, Indices sites, const PairSink& sink) final {
    finder().near_pairs(clients, radii, sites, sink);
  }
  std::vector<Ticks> bound_profits(Indices sites, const Standing& standing) final {
    return finder().bound_profits(sites, standing);
  }
  void expect_sweeps(Indices sites) final { finder().expect_sweeps(sites); }

 private:
  virtual PairFinder& finder() = 0;
};

class MatrixSession final : public ScanningSession {
 public:
  MatrixSession(const CostJob& job, const Kernels& kernels, Workers& workers)
      : ScanningSession(std::make_unique<MatrixSource>(std::get<CostMatrix>(job.input),
                                                       CostRange{job.allows_infinity}),
                        workers),
        scanner_(static_cast<const MatrixSource&>(source()), *kernels.costs),
        finder_(*this, scanner_, job.budget, workers) {}

  void check_unread_costs() override {
    const std::vector<Index> sites = scanner_.unread_sites();
    if (sites.empty()) return;
    // Whole runs of sites are read faster than the gaps between those that are done.
    std::vector<Index> span(sites.back() - sites.front() + 1);
    std::ranges::iota(span, sites.front());
    const std::vector<double> radii(source().clients());
    near_pairs(all_clients(), radii.data(), span, [](Indices, Indices, const double*) {});
  }

 private:
  PairFinder& finder() override { return finder_; }

  MatrixScanner scanner_;
  PairFinder finder_;
};

class RowSession final : public ScanningSession {
 public:
  RowSession(const CostJob& job, const Kernels& kernels, Workers& workers)
      : ScanningSession(std::make_unique<RowSource>(
                            std::get<RowCosts>(job.input), job.subset, kernels.costs->terms_for,
                            workers, job.budget.is_limited() ? nullptr : kernels.costs->sum_tile,
                            job.purpose == Purpose::fit ? &job.budget : nullptr),
                        workers),
        rows_(static_cast<const RowSource&>(source())),
        is_fit_(job.purpose == Purpose::fit),
        screen_(rows_, kernels, job, workers),
        fine_screen_(screen_.without_codes()),
        scanner_(rows_, screen_, fine_screen_, job.budget),
        finder_(*this, scanner_, job.budget, workers) {}

  Nearest nearest(Indices clients, Indices sites, std::size_t depth) override {
    constexpr std::size_t kCyclesToScreenARow = 200;
    const bool is_few =
        sites.size() <= depth + 1 + kCyclesToScreenARow / rows_.cycles() || clients.size() < 4;
    Nearest found = is_few ? PlainCostSession::nearest(clients, sites, depth)
                           : find_nearest(rows_, screen_, clients, sites, depth, workers());
    if (is_fit_ && std::ranges::equal(clients, all_clients())) scanner_.anchors().set(sites, found);
    return found;
  }

  void bound_sums(std::span<const CostGroup> groups, const Weights& weights) override {
    if (!Moments::suit(rows_.metric())) {
      return bound_sums_by_tiles(screen_, groups, weights, workers());
    }
    const std::size_t rows_each =
        ceil_div(rows_.clients(), std::max<std::size_t>(groups.size(), 1));
    workers().for_ranges({groups.size(), 4 * rows_each * rows_.cycles(), 4}, [&](Range range) {
      for (std::size_t i = range.begin; i < range.end; ++i) {
        const auto [clients, sites, sums] = groups[i];
        Moments moments(rows_, sites.front(), clients, weights);
        for (std::size_t j = 0; j < sites.size(); ++j)
          sums[j] = moments.bound(rows_.site_rows(), sites[j]);
      }
    });
  }

 private:
  PairFinder& finder() override { return finder_; }

  const RowSource& rows_;
  bool is_fit_;
  RowScreen screen_;
  RowScreen fine_screen_;
  RowScanner scanner_;
  PairFinder finder_;
};

}  // namespace

MemoryNeeds cost_session_needs(const CostInput& input, std::size_t clients, std::size_t slots) {
  // The list of clients, their limits in several forms, and their anchors.
  constexpr std::size_t kBytesPerClient = 52;
  const auto* rows = std::get_if<RowCosts>(&input);
  const std::size_t widest = rows != nullptr ? RowScreen::kTileRows : kPlaceMask + 1;
  MemoryNeeds needs{clients * kBytesPerClient,
                    ProfitTable::bytes(slots, ProfitTable::width_for(slots, widest))};
  if (rows == nullptr) return needs;
  const MemoryNeeds screen = RowScreen::needs(rows->clients.cols(), slots);
  const Metric metric = rows->distance->metric;
  const std::size_t doubles = metric == Metric::haversine ? 3 : metric == Metric::cosine ? 1 : 0;
  return {needs.shared + screen.shared + clients * doubles * sizeof(double),
          needs.per_thread + 2 * screen.per_thread};
}

std::unique_ptr<CostSession> open_cost_session(const CostJob& job, const Kernels& kernels,
                                               Workers& workers) {
  if (std::holds_alternative<RowCosts>(job.input)) {
    return std::make_unique<RowSession>(job, kernels, workers);
  }
  return std::make_unique<MatrixSession>(job, kernels, workers);
}

}  // namespace nucleate::cpu
