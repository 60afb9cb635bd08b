#include "backend/cpu/plan.hpp"

#include <algorithm>

#include "backend/cpu/tree/box_tree.hpp"
#include "core/arithmetic.hpp"
#include "core/memory_budget.hpp"

namespace nucleate::cpu {
namespace {

constexpr std::size_t kKiB = 1 << 10;
constexpr std::size_t kMiB = 1 << 20;

std::size_t cohort_bytes(const Job& job, const Kernels& kernels, std::size_t threads) {
  const std::size_t row_words = job.points.cols() + 4 + job.n_clusters / (2 * kernels.lanes);
  const std::size_t thread_words = (job.n_clusters + 16) * (kMaxTileRows + 3);
  return sizeof(float) * (job.points.rows() * row_words + threads * thread_words);
}

void choose_methods(const Job& job, const Kernels& kernels, const Costs& costs,
                    const Overrides& overrides, Plan& plan) {
  plan.method = overrides.method.value_or(costs.for_assignment(true));
  plan.fallback = overrides.method.value_or(costs.for_assignment(false));
  if (job.top > 1 && plan.method != Method::pairs && !uses_panels(plan.method)) {
    plan.method = plan.fallback = Method::float_panels;  // In place of an override.
  }
  plan.measures_all = job.top > 1 && !overrides.method && costs.favours_measuring_all(plan.method);
  if (plan.measures_all) plan.method = plan.fallback = Method::pairs;
  plan.use_cohorts = plan.method == Method::product_lanes && job.purpose == Purpose::fit &&
                     job.points.is_plain() &&
                     overrides.use_cohorts.value_or(costs.favours_cohorts());
  const bool can_seed = uses_panels(plan.method) || plan.method == Method::product_lanes;
  plan.seeding_method = overrides.method && can_seed ? plan.method : costs.for_seeding();
  if (plan.method == Method::code_panels ||
      (job.purpose == Purpose::fit && plan.seeding_method == Method::code_panels)) {
    plan.code_sizes = kernels.code_sizes(job.points.cols());
  }
}

/// Sized so that a batch's rows and scores stay in a core's own cache. Each `halving` shrinks it.
WorkspaceShape workspace_shape(const Job& job, const Plan& plan, unsigned halvings) {
  const std::size_t rows = job.points.rows();
  const std::size_t row_bytes = job.points.cols() * size_of(job.center_type);
  const auto shrunk = [&](std::size_t size) { return std::max<std::size_t>(size >> halvings, 1); };
  const auto either = [&](auto test) { return test(plan.method) || test(plan.fallback); };

  std::size_t panels =
      either(uses_panels) || job.top > 1 ? ceil_div(job.n_clusters, kPanelWidth) : 0;
  if (job.purpose == Purpose::fit) panels = std::max(panels, kMaxSeedBatch / kPanelWidth);
  const std::size_t full_row = round_up(std::max<std::size_t>(panels, 1), kFloatPadding);
  const std::size_t operand_bytes =
      plan.method == Method::code_panels ? plan.code_sizes.row_bytes : row_bytes;
  const std::size_t visits =
      std::min(std::clamp<std::size_t>(256 * kKiB / operand_bytes, 16, kMaxVisits),
               std::max<std::size_t>(256 * kKiB / full_row, 4));
  // At least 60 rows, which make whole tiles of any height, share each load of a panel, unless the
  // scores would take over 32 MiB.
  const std::size_t slots = std::clamp<std::size_t>(60 * full_row, 4096, 512 * kKiB);
  std::size_t lane_bytes = either([](Method m) { return m == Method::lanes; }) ? 64 : 0;
  if (either([](Method m) { return m == Method::product_lanes; }) ||
      plan.seeding_method == Method::product_lanes) {
    lane_bytes = kMaxTileRows * (sizeof(float) + sizeof(double));
  }
  return {
      .block_rows = shrunk(std::min(rows, std::clamp<std::size_t>(4 * kMiB / row_bytes, 16, 4096))),
      .max_visits = shrunk(std::min(rows, visits)),
      .max_slots = std::max(shrunk(std::min(slots, rows * full_row)), full_row),
      .panels = panels,
      .cols = job.points.cols(),
      .code_bytes = plan.code_sizes.row_bytes,
      .transposed_bytes = lane_bytes * (job.points.cols() + 1),
      .converted_bytes =
          job.points.is_plain() && job.points.type() == job.center_type ? 0 : row_bytes};
}

/// What the job needs whatever the plan, apart from the workspaces.
std::size_t essential_bytes(const Job& job, std::size_t sum_bytes) {
  const std::size_t rows = job.points.rows();
  const std::size_t center_bytes = job.points.cols() * size_of(job.center_type) + 32;
  const std::size_t padded = round_up(job.n_clusters, kPanelWidth);
  if (job.purpose == Purpose::query) {
    return (padded + job.n_clusters) * center_bytes +
           (job.discards_labels ? rows * sizeof(std::int32_t) : 0);
  }
  // Lloyd's three generations, the best run's, and this back end's copy and panels.
  constexpr std::size_t kCenterCopies = 6;
  const std::size_t candidates = 2 * std::min(kMaxSeedBatch, 8 * padded);
  // Distances while seeding, then margins in their place; the labels of a second run.
  constexpr std::size_t kBytesPerRow = sizeof(double) + sizeof(std::int32_t) + 1;
  return sum_bytes + std::max(kCenterCopies * padded, candidates + 2 * padded) * center_bytes +
         rows * kBytesPerRow +
         std::min(rows, seed_sample_size(job.n_clusters)) * sizeof(SampledRow);
}

/// Takes a tree if one pays and fits in `spare`. Without a stated budget it always fits: screens
/// would be many times slower.
void choose_tree(const Job& job, const Kernels& kernels, const Overrides& overrides,
                 std::size_t& spare, Plan& plan) {
  const MatrixView points = job.points;
  const bool is_fit = job.purpose == Purpose::fit;
  const Costs costs(job, kernels);
  plan.node_rows = overrides.node_rows.value_or(costs.favours_tree(plan.threads) ? 512 : 0);
  if (plan.node_rows == 0 || points.cols() > kMaxTreeCols) return;
  std::size_t rows = points.rows();
  if (!is_fit) {
    const std::size_t cached = std::max(128 * plan.node_rows, 64 * job.n_clusters);
    rows = std::min({cached, ceil_div(rows, plan.threads), BoxTree::kMaxRows});
  }
  const std::size_t center_bytes = points.cols() * sizeof(double) + 64 + 32 * plan.threads;
  const std::size_t bytes =
      (is_fit ? 1 : plan.threads) * rows * BoxTree::bytes_per_row(points, is_fit) +
      std::min<std::size_t>(rows, 256 * kKiB) * 4 * plan.threads + job.n_clusters * center_bytes;
  if (rows > BoxTree::kMaxRows || (job.max_memory != 0 && bytes > spare)) return;
  spare -= job.max_memory != 0 ? bytes : 0;
  plan.tree_rows = rows;
}

/// A hub costs as much as about ten rows, and the table of their gaps is held to 64 MiB.
void choose_hubs(const Job& job, const Overrides& overrides, Plan& plan) {
  const std::size_t k = job.n_clusters;
  const std::size_t hubs = std::min({k / 8, job.points.rows() / 256, 256 * kMiB / k});
  plan.forces_hubs = overrides.hubs.has_value();
  plan.hubs = std::min(
      overrides.hubs.value_or(k >= 2048 && hubs >= 64 && job.max_memory == 0 ? hubs : 0), k);
}

/// Spends `spare` bytes on a fit's caches, the most valuable first.
void choose_caches(const Job& job, std::size_t sum_bytes, std::size_t spare,
                   const Overrides& overrides, Plan& plan) {
  const auto take = [&](std::size_t bytes) {
    if (bytes > spare) return false;
    spare -= bytes;
    return true;
  };
  const std::size_t rows = job.points.rows();
  const std::size_t k = job.n_clusters;
  plan.keep_margins = plan.tree_rows == 0 && take(3 * kStamps * k * sizeof(float));
  plan.share_sums = overrides.share_sums.value_or(sum_bytes > 256 * kKiB ||
                                                  !take((plan.threads - 1) * sum_bytes));
  plan.cache_codes = overrides.cache_codes.value_or(take(rows * plan.code_sizes.row_bytes));
  if (!plan.keep_margins) return;

  const std::size_t panels = ceil_div(k, kPanelWidth);
  const std::size_t words_per_row = spare / rows / sizeof(float);
  constexpr std::size_t kOwnWords = sizeof(RowBound) / sizeof(float);
  if (uses_panels(plan.method) && panels > 1 && words_per_row >= kOwnWords + kFloatPadding) {
    const std::size_t affordable = (words_per_row - kOwnWords) / kFloatPadding * kFloatPadding;
    if (const std::size_t most = overrides.max_groups.value_or(affordable); most > 0) {
      plan.panels_per_group = ceil_div(panels, most);
      plan.group_count = ceil_div(panels, plan.panels_per_group);
      take(rows * (kOwnWords + plan.group_stride()) * sizeof(float));
    }
  }
  const std::size_t history_bytes = kStamps * k * job.points.cols() * size_of(job.center_type);
  plan.keep_history = overrides.keep_history.value_or(rows >= 12 * k && take(history_bytes));
}

}  // namespace

std::size_t Plan::group_stride() const { return round_up(group_count, kFloatPadding); }

Plan make_plan(const Job& job, const Kernels& kernels, std::size_t sum_bytes, std::size_t threads,
               const Overrides& overrides) {
  const std::size_t input_bytes =
      job.points.rows() * job.points.cols() * size_of(job.points.type());
  const std::size_t essential = essential_bytes(job, sum_bytes) + job.held_bytes;
  // Cohorts are a copy of short rows, and gain enough to be allowed that by default.
  const std::size_t cohorts = cohort_bytes(job, kernels, threads);
  const bool cohorts_fit =
      job.points.is_plain() && job.points.rows() <= BoxTree::kMaxRows &&
      (job.max_memory == 0 ? cohorts <= std::max(2 * input_bytes, 256 * kMiB)
                           : essential + cohorts + 2 * threads * kMiB <= job.max_memory);
  Plan plan;
  choose_methods(job, kernels, Costs(job, kernels, cohorts_fit), overrides, plan);
  plan.threads = threads;
  plan.workspace = workspace_shape(job, plan, 0);

  std::size_t spare = default_cache_bytes(job.points);
  if (job.max_memory != 0) {
    constexpr unsigned kMostHalvings = 4;
    const std::size_t least = essential + workspace_shape(job, plan, kMostHalvings).bytes();
    check_budget(job.max_memory, least);
    spare = job.max_memory - essential - (plan.use_cohorts ? cohorts : 0);
    for (unsigned i = 1; i <= kMostHalvings && threads * plan.workspace.bytes() > spare / 2; ++i) {
      plan.workspace = workspace_shape(job, plan, i);
    }
    plan.threads = std::min(threads, spare / plan.workspace.bytes());
    spare -= plan.threads * plan.workspace.bytes();
  }
  choose_tree(job, kernels, overrides, spare, plan);
  if (job.purpose == Purpose::query) choose_hubs(job, overrides, plan);
  if (job.purpose == Purpose::fit) choose_caches(job, sum_bytes, spare, overrides, plan);
  return plan;
}

}  // namespace nucleate::cpu
