#include <algorithm>
#include <cmath>
#include <cstring>

#include "backend/gpu_memory.hpp"
#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "nucleate/nucleate.hpp"
#include "selftest/random_costs.hpp"

namespace nucleate {
namespace {

using testing::Problem;

bool same(const KMeansResult& a, const KMeansResult& b) {
  return a.centers == b.centers && a.labels == b.labels && a.inertia == b.inertia &&
         a.n_iter == b.n_iter && a.stop_reason == b.stop_reason;
}

/// Each case runs a call on the device under test and on another, and says whether they agree.
class Trial {
 public:
  Trial(Execution tested, std::string_view expected_from)
      : tested_(std::move(tested)), reference_{std::string(expected_from)} {}

  bool fit(MatrixView points, KMeansOptions options) const {
    options.execution = reference_;
    const KMeansResult expected = kmeans(points, options);
    options.execution = tested_;
    return same(kmeans(points, options), expected);
  }

  bool query(MatrixView points, const Problem& problem) const {
    const MatrixView centers = problem.centers;
    const Assignment actual = assign(points, centers, tested_);
    const Assignment expected = assign(points, centers, reference_);
    std::vector<double> all(points.rows() * centers.rows());
    std::vector<double> all_expected(all.size());
    nucleate::transform(points, centers, all, tested_);
    nucleate::transform(points, centers, all_expected, reference_);
    const auto is_near = [](double a, double b) { return a == b || std::abs(a - b) <= 1e-6 * b; };
    return actual.labels == expected.labels && actual.distances == expected.distances &&
           std::ranges::equal(all, all_expected, is_near) &&
           inertia(points, centers, problem.weights, tested_) ==
               inertia(points, centers, problem.weights, reference_);
  }

  bool subclusters(const Problem& problem, std::uint64_t seed) const {
    SubclusterOptions options{
        .n_clusters = std::min<std::size_t>(problem.options.n_clusters, 12),
        .compression = {seed % 2 == 0 ? Scheme::equal : Scheme::unequal, 1 + seed % 11},
        .max_iter = 3,
        .seed = seed,
        .weights = problem.weights,
        .execution = reference_};
    const SubclusterResult expected = subcluster(problem.points, options);
    options.execution = tested_;
    return same(subcluster(problem.points, options), expected);
  }

  bool batch(MatrixView points, std::uint64_t seed) const {
    const std::vector problems{points, slice(points, 0, (points.rows() + 1) / 2)};
    KMeansOptions options{.n_clusters = std::min<std::size_t>(problems[1].rows(), 9),
                          .n_init = 2,
                          .max_iter = 6,
                          .seed = seed,
                          .algorithm = points.cols() > 8 ? Algorithm::lloyd : Algorithm::automatic,
                          .execution = reference_};
    const std::vector<KMeansResult> expected = kmeans_batch(problems, options);
    options.execution = tested_;
    return std::ranges::equal(kmeans_batch(problems, options), expected, same);
  }

  bool medoids(MatrixView points, Metric metric, std::size_t k, std::uint64_t seed) const {
    // At lower efforts, small swap searches stay on the host.
    const bool is_high = seed % 4 == 1 && points.rows() < 200;
    KMedoidsOptions options{.n_clusters = k,
                            .metric = metric,
                            .method = seed % 2 == 0 ? MedoidMethod::alternate : MedoidMethod::swap,
                            .effort = is_high ? Effort::high : Effort::low,
                            .max_iter = 3,
                            .seed = seed,
                            .execution = reference_};
    const KMedoidsResult expected = kmedoids(points, options);
    options.execution = tested_;
    const KMedoidsResult actual = kmedoids(points, options);
    return actual.medoids == expected.medoids && actual.labels == expected.labels &&
           actual.inertia == expected.inertia &&
           nearest_medoids(points, actual.centers, actual.distance, {}, tested_).inertia ==
               expected.inertia;
  }

 private:
  Execution tested_;
  Execution reference_;
};

/// A copy of rows on a GPU, gaps and all.
class OnGpu {
 public:
  OnGpu(MatrixView points, int gpu) {
    const std::size_t bytes =
        ((points.rows() - 1) * points.stride() + points.cols()) * size_of(points.type());
    memory_ = allocate_on_gpu(gpu, bytes);
    copy_with_gpu(gpu, memory_.get(), points.data(), bytes);
    view_ = MatrixView(memory_.get(), points.type(), points.rows(), points.cols(), points.stride())
                .on_gpu(gpu);
  }

  MatrixView view() const { return view_; }

 private:
  std::shared_ptr<void> memory_;
  MatrixView view_;
};

class SelfTest {
 public:
  explicit SelfTest(const Execution& execution)
      : execution_(execution), device_(device_named(execution.device)) {
    execution_.on_progress = nullptr;
    const double one = 1;
    result_.device = kmeans({&one, 1, 1}, {.n_clusters = 1, .execution = execution_}).device;
  }

  void run_small(std::uint64_t seed) {
    // Turns: as it is, with tiny tiles, streamed, and on a GPU with rows that are there already.
    const bool is_gpu = device_.kind == Device::Kind::cuda;
    const std::size_t turn = seed % 4;
    Execution tested = execution_;
    if (is_gpu || device_.kind == Device::Kind::ascend)
      tested.device = result_.device + std::array{"", "/tiled", "/streamed", "/tiled"}[turn];
    const Trial trial(tested, "reference");
    const testing::RandomCosts costs(seed);
    const Problem& problem = costs.problem;
    std::optional<OnGpu> on_gpu;
    if (is_gpu && turn == 3) on_gpu.emplace(problem.points, device_.index);
    const MatrixView points = on_gpu ? on_gpu->view() : problem.points;

    const std::string place = concat(" on ", tested.device, ", ", costs.description);
    check(trial.fit(points, problem.options), "k-means" + place);
    check(trial.query(points, problem), "assignment" + place);
    check(trial.subclusters(problem, seed / 4), "subclustering" + place);
    check(trial.batch(points, seed), "a batch" + place);
    if (const auto* rows = std::get_if<RowCosts>(&costs.input)) {
      check(trial.medoids(rows->clients, costs.distance.metric,
                          std::min<std::size_t>(costs.k(), 20), seed / 4),
            "k-medoids" + place);
    }
  }

  /// Large enough for tiles of the usual size, and so too large for the reference.
  void run_large(std::size_t cols, std::uint64_t seed) {
    Matrix points(ElementType::float32, 70'000, cols);
    Random random(seed);
    std::generate_n(mutable_row_of<float>(points, 0), points.rows() * cols,
                    [&] { return static_cast<float>(random.uniform() * random.uniform()); });
    const Trial trial(execution_, "cpu:" + instruction_sets().back());
    const std::string place = concat(" on ", points.rows(), " x ", cols);
    check(trial.fit(points, {.n_clusters = 700,
                             .max_iter = 40,
                             .tol = 0,
                             .seed = seed,
                             .algorithm = Algorithm::lloyd}),
          "k-means" + place);
    check(trial.medoids(slice(points, 0, 6000), Metric::euclidean, 50, seed), "k-medoids" + place);
  }

  const SelfTestResult& result() const { return result_; }

 private:
  void check(bool agrees, const std::string& description) {
    ++result_.checks;
    if (!agrees) result_.failures.push_back(description);
  }

  Execution execution_;
  Device device_;
  SelfTestResult result_;
};

}  // namespace

SelfTestResult selftest(const Execution& execution, std::size_t problems) {
  Workers workers(execution);
  SelfTest test(execution);
  for (std::size_t seed = 0; seed < problems; ++seed) {
    workers.report({"testing", seed, problems});
    test.run_small(seed);
    if (seed % 50 == 49) test.run_large(std::array{2, 100, 24, 3}[seed / 50 % 4], seed / 100);
  }
  return test.result();
}

}  // namespace nucleate
