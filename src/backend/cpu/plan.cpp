#include "backend/cpu/plan.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/errors.hpp"

namespace nucleate::cpu {
namespace {

constexpr std::size_t kKiB = 1 << 10;
constexpr std::size_t kMiB = 1 << 20;

void choose_methods(const Job& job, const Kernels& kernels, const Overrides& overrides,
                    Plan& plan) {
  const Costs costs(job, kernels);
  plan.method = overrides.method.value_or(costs.for_assignment(true));
  plan.fallback = overrides.method.value_or(costs.for_assignment(false));
  plan.seeding_method =
      overrides.method && uses_panels(plan.method) ? plan.method : costs.for_seeding();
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

  std::size_t panels = either(uses_panels) ? ceil_div(job.n_clusters, kPanelWidth) : 0;
  if (job.purpose == Purpose::fit) panels = std::max(panels, kMaxSeedBatch / kPanelWidth);
  const std::size_t full_row = round_up(std::max<std::size_t>(panels, 1), kFloatPadding);
  const std::size_t operand_bytes =
      plan.method == Method::code_panels ? plan.code_sizes.row_bytes : row_bytes;
  const std::size_t visits =
      std::min(std::clamp<std::size_t>(256 * kKiB / operand_bytes, 16, kMaxVisits),
               std::max<std::size_t>(256 * kKiB / full_row, 4));
  // At least 32 rows share each load of a panel, unless the scores would take over 8 MiB.
  const std::size_t slots = std::clamp<std::size_t>(32 * full_row, 4096, 128 * kKiB);
  return {
      .block_rows = shrunk(std::min(rows, std::clamp<std::size_t>(4 * kMiB / row_bytes, 16, 4096))),
      .max_visits = shrunk(std::min(rows, visits)),
      .max_slots = std::max(shrunk(std::min(slots, rows * full_row)), full_row),
      .panels = panels,
      .cols = job.points.cols(),
      .code_bytes = plan.code_sizes.row_bytes,
      .transposed_bytes =
          either([](Method m) { return m == Method::lanes; }) ? 64 * job.points.cols() : 0,
      .converted_bytes = job.points.type() == job.center_type ? 0 : row_bytes};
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
  plan.keep_margins = take(3 * kStamps * k * sizeof(float));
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
  Plan plan;
  choose_methods(job, kernels, overrides, plan);
  plan.threads = threads;
  plan.workspace = workspace_shape(job, plan, 0);

  const std::size_t input_bytes =
      job.points.rows() * job.points.cols() * size_of(job.points.type());
  std::size_t spare = std::max(input_bytes / 5 * 2, 256 * kMiB);
  if (job.max_memory != 0) {
    constexpr unsigned kMostHalvings = 4;
    const std::size_t essential = essential_bytes(job, sum_bytes);
    const std::size_t least = essential + workspace_shape(job, plan, kMostHalvings).bytes();
    if (job.max_memory < least) {
      reject("max_memory is ", job.max_memory, " bytes, but this job needs at least ", least);
    }
    spare = job.max_memory - essential;
    for (unsigned i = 1; i <= kMostHalvings && threads * plan.workspace.bytes() > spare / 2; ++i) {
      plan.workspace = workspace_shape(job, plan, i);
    }
    plan.threads = std::min(threads, spare / plan.workspace.bytes());
    spare -= plan.threads * plan.workspace.bytes();
  }
  if (job.purpose == Purpose::fit) choose_caches(job, sum_bytes, spare, overrides, plan);
  return plan;
}

}  // namespace nucleate::cpu
