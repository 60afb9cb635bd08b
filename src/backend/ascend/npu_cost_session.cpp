// Nearest sites and the sums within clusters come from the NPU. It has no operator that lists
// pairs, so the rest of swap search stays on the host.

#include <algorithm>
#include <cmath>
#include <optional>

#include "backend/ascend/npu_rows.hpp"
#include "backend/assisted_cost_session.hpp"

namespace nucleate::ascend {
namespace {

class NpuCostSession final : public AssistedCostSession {
 public:
  NpuCostSession(const CostJob& job, const Device& device, std::unique_ptr<CostSession> host,
                 Workers& workers)
      : AssistedCostSession(std::move(host), device),
        device_(device),
        name_(concat("ascend:", device.index)),
        workers_(workers),
        max_memory_(job.budget.is_limited() ? std::max<std::size_t>(job.budget.spare(), 1) : 0) {}

  std::string_view device() const override { return name_; }
  void expect_sweeps(Indices sites) override { host().expect_sweeps(sites); }

 private:
  bool find_leaders(Indices clients, Indices sites, const LeaderSink& sink) override {
    if (!opens() || sites.size() > npu_->most_targets()) return false;
    npu_->set_targets(rows().site_rows(), sites);
    const Metric metric = rows().metric();
    npu_->find_leaders(clients, 8, [&](std::size_t client, std::span<Leader> leaders, std::size_t) {
      for (auto& [bound, place] : leaders) {
        if (metric == Metric::euclidean) bound = std::sqrt(bound);
        // A row of zeros is at 1 from everything, and no chord from it says more.
        if (metric == Metric::cosine) bound /= 2;
      }
      sink(client, leaders);
    });
    return true;
  }

  bool sum_bounds(std::span<const CostGroup> groups, const Weights& weights) override {
    return rows().is_square() && opens() && npu_->sum_distances(groups, weights);
  }

  /// On first use, since some searches need only the host and the k-means engine. It is only a
  /// quicker way to the same result, so a budget that it does not fit leaves the work to the host.
  bool opens() {
    if (std::exchange(has_tried_, true)) return npu_.has_value();
    const std::size_t side = device_.trial == Device::Trial::none ? 4096 : 48;
    const NpuRows::Needs needs{std::min(side, rows().sites()), rows().metric() == Metric::euclidean,
                               max_memory_};
    try {
      npu_.emplace(rows().client_rows(), needs, device_, workers_);
    } catch (const OverBudget&) {
      return false;
    }
    return true;
  }

  Device device_;
  std::string name_;
  Workers& workers_;
  std::size_t max_memory_;
  bool has_tried_ = false;
  std::optional<NpuRows> npu_;
};

}  // namespace

std::unique_ptr<CostSession> open_cost_session(const CostJob& job, const Device& device,
                                               std::unique_ptr<CostSession> on_host,
                                               Workers& workers) {
  const Metric metric = std::get<RowCosts>(job.input).distance->metric;
  if (metric != Metric::euclidean && metric != Metric::sqeuclidean && metric != Metric::cosine)
    return on_host;
  return std::make_unique<NpuCostSession>(job, device, std::move(on_host), workers);
}

}  // namespace nucleate::ascend
