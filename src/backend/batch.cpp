#include "backend/batch.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <vector>

#include "backend/cuda/cuda_back_end.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {
namespace {

double work_of(const BatchProblem& problem) {
  return static_cast<double>(problem.size() * problem.points.cols()) *
         static_cast<double>(problem.n_clusters + 32);
}

// Each thread takes whole problems, which then stay in its cache. Those that would keep the others
// waiting, or that need more than one thread's share of the memory, get all the threads in turn.
void fit_on_host(const Batch& batch, std::vector<std::size_t> order, std::string_view device,
                 Workers& workers, const BatchSolver& solve) {
  const auto fit_one = [&](std::size_t index, std::size_t others, Workers& own) {
    with_job(batch, index, others,
             [&](const Job& job) { solve(index, job, *open_session(job, device, own), own); });
  };
  const auto work = [&](std::size_t index) { return work_of(batch.problems[index]); };
  std::ranges::stable_sort(order, std::greater{}, work);
  double work_left = 0;
  for (const std::size_t index : order) work_left += work(index);

  const std::size_t threads = workers.count();
  std::atomic<std::size_t> done = 0;
  const auto fit_together = [&](std::size_t index) {
    workers.report({"fitting groups", done++, order.size()});
    Workers team = workers.team();
    fit_one(index, batch.held_bytes, team);
  };
  std::span<const std::size_t> rest = order;
  constexpr double kWorthSharing = 2e6;
  for (; !rest.empty() && work(rest[0]) > kWorthSharing &&
         work(rest[0]) * static_cast<double>(threads) > 0.9 * work_left;
       rest = rest.subspan(1)) {
    fit_together(rest[0]);
    work_left -= work(rest[0]);
  }

  const std::size_t spare = batch.max_memory - std::min(batch.max_memory, batch.held_bytes);
  const std::size_t others = batch.held_bytes + spare - spare / threads;
  std::vector<std::uint8_t> is_too_large(rest.size());
  workers.for_ranges({rest.size(), Workers::kWorthAThread, 1}, [&](Range range) {
    if (range.worker == 0) workers.report({"fitting groups", done, order.size()});
    Workers alone = workers.lane();
    try {
      fit_one(rest[range.begin], others, alone);
      ++done;
    } catch (const OverBudget&) {
      is_too_large[range.begin] = 1;
    }
  });
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (is_too_large[i] != 0) fit_together(rest[i]);
  }
}

}  // namespace

void with_job(const Batch& batch, std::size_t index, std::size_t others,
              const std::function<void(const Job&)>& use) {
  const BatchProblem& problem = batch.problems[index];
  const MatrixView all = problem.points;
  const bool is_part = !problem.rows.empty();
  // Rows that lie apart would waste most of each cache line, pass after pass.
  const bool is_copied =
      is_part || !all.is_plain() || (all.stride() > all.cols() && batch.max_memory == 0);
  const std::size_t held_bytes =
      others + problem.held_bytes +
      (is_copied ? problem.size() * (all.cols() * size_of(all.type()) + 12) : 0);
  check_budget(batch.max_memory, held_bytes);
  Matrix copy;
  if (is_copied) copy = is_part ? gather_rows(all, problem.rows) : Matrix(all.type(), all);
  const Weights part_weights = problem.weights->of_rows(problem.rows);
  naming_problem(index, [&] {
    use({.points = is_copied ? copy.view() : all,
         .weights = is_part ? part_weights : *problem.weights,
         .purpose = Purpose::fit,
         .n_clusters = problem.n_clusters,
         .center_type = all.type(),
         .max_memory = batch.max_memory,
         .held_bytes = held_bytes,
         .is_derived = is_part});
  });
}

void fit_batch(const Batch& batch, std::string_view name, Workers& workers,
               const BatchSolver& solve) {
  const Device device = device_named(name);
  check_device(device);
  std::vector<std::size_t> rest(batch.problems.size());
  std::ranges::iota(rest, 0);
  if (device.kind == Device::Kind::cuda) {
    rest = cuda::fit_in_waves(batch, device, workers, solve);
  } else if (device.kind == Device::Kind::ascend) {
    // Each problem there needs its own context and launches, which a small one cannot repay.
    const double least_work = device.trial == Device::Trial::none ? 1e8 : 0;
    const auto small = std::ranges::stable_partition(
        rest, [&](std::size_t index) { return work_of(batch.problems[index]) > least_work; });
    fit_on_host(batch, {small.begin(), small.end()}, "cpu", workers, solve);
    rest.erase(small.begin(), small.end());
  } else {
    return fit_on_host(batch, std::move(rest), name, workers, solve);
  }
  for (const std::size_t index : rest) {
    Workers team = workers.team();
    with_job(batch, index, batch.held_bytes,
             [&](const Job& job) { solve(index, job, *open_session(job, name, team), team); });
  }
}

}  // namespace nucleate
