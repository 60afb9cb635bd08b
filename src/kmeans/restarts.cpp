#include "kmeans/restarts.hpp"

#include <utility>

#include "backend/sketch/sketch.hpp"
#include "core/labels.hpp"
#include "core/memory_budget.hpp"
#include "core/validation.hpp"
#include "kmeans/line/optimum.hpp"
#include "kmeans/lloyd.hpp"
#include "kmeans/options.hpp"
#include "kmeans/search/routes.hpp"
#include "kmeans/seeding.hpp"
#include "kmeans/sizes/size_limits.hpp"
#include "kmeans/unit_rows.hpp"

namespace nucleate {
namespace {

enum class Start { given, optimum, seeds, search };

Start start_of(const Job& job, const KMeansOptions& options) {
  if (options.initial_centers) return Start::given;
  // With one cluster, any start leads to the optimum.
  if (options.algorithm == Algorithm::lloyd || job.n_clusters == 1) return Start::seeds;
  if (job.points.cols() == 1 && !job.is_spherical) return Start::optimum;
  // The search runs on the host, where long rows would keep an accelerator waiting.
  const bool is_for_device = Sketch::suits_codes(job.points.cols()) &&
                             device_named(options.execution.device).is_accelerator();
  return options.max_iter == 1 || is_for_device ? Start::seeds : Start::search;
}

class Runner {
 public:
  Runner(const Job& job, const KMeansOptions& options, Session* session, Workers& workers)
      : job_(job),
        options_(options),
        start_(start_of(job, options)),
        session_(session),
        workers_(workers) {}

  std::size_t run_count() const {
    if (start_ == Start::given || start_ == Start::optimum) return 1;
    if (options_.n_init != 0) return options_.n_init;
    return options_.init == Init::random ? 10 : 1;
  }

  KMeansResult run(Random random) {
    if (start_ != Start::search) return iterate({starting_centers(random)});
    std::size_t spare = 0;
    if (job_.max_memory != 0) {
      session();  // Opening it checks the budget. Its caches take the rest once Lloyd has run.
      spare = lloyd_ ? 0 : (job_.max_memory - job_.held_bytes) / 4 * 3;
    }
    if (auto found = search::search_codes(job_, options_, spare, random.fork(kSearch), workers_)) {
      if (wants_fixed_point()) return iterate(std::move(*found));
      KMeansResult result = label(*found);
      if (std::ranges::count(result.sizes, 0) == 0) return result;
      return iterate(std::move(*found));
    }
    return iterate(search::improve_seeds(job_, options_, starting_centers(random),
                                         random.fork(kSearch), session(), workers_));
  }

 private:
  /// Seeding forks by the number of seeds.
  static constexpr std::uint64_t kSearch = ~std::uint64_t{0};

  Session& session() {
    if (session_ == nullptr) {
      own_session_ = open_session(job_, options_.execution.device, workers_);
      session_ = own_session_.get();
    }
    return *session_;
  }

  Matrix starting_centers(Random random) {
    Session& rows = session();  // Opening it checks them.
    if (start_ == Start::given) {
      Matrix centers(job_.center_type, *options_.initial_centers);
      check_not_too_large(centers, magnitudes_of(centers), "the initial centres");
      return job_.is_spherical ? unit_centers(job_.center_type, centers) : centers;
    }
    if (start_ == Start::optimum) return optimal_centers_on_line(job_, workers_);
    if (options_.init == Init::random) return seed_randomly(job_, random, rows, workers_);
    // A search mends the seeds for less than it costs to choose them greedily.
    return seed_kmeans_plus_plus(job_, /*greedy=*/start_ != Start::search, random, rows, workers_);
  }

  /// Whether Lloyd follows a search on codes. On large data it would add much time for little.
  bool wants_fixed_point() const {
    if (options_.tol == 0 || options_.effort == Effort::high) return true;
    return options_.effort == Effort::medium && job_.points.rows() * job_.points.cols() <= 1 << 18;
  }

  KMeansResult iterate(search::Found found) {
    if (!lloyd_) lloyd_.emplace(job_, options_, session(), workers_);
    KMeansResult result = lloyd_->run(std::move(found.centers), found.passes);
    result.sizes = sizes_of(result.labels, job_.n_clusters);
    result.device = session().device();
    return result;
  }

  KMeansResult label(const search::Found& found) {
    KMeansResult result{.centers = found.centers,
                        .n_iter = found.passes + 1,
                        .stop_reason = found.ran_out ? StopReason::max_iter : StopReason::tol};
    label_rows(job_, options_.execution.device, workers_, result);
    return result;
  }

  const Job& job_;
  const KMeansOptions& options_;
  Start start_;
  Session* session_;
  Workers& workers_;
  std::unique_ptr<Session> own_session_;
  std::optional<Lloyd> lloyd_;
};

}  // namespace

std::size_t bytes_beside_session(const Job& job, const KMeansOptions& options) {
  return std::max(start_of(job, options) == Start::search ? search::least_bytes(job, options) : 0,
                  has_size_limits(options) ? sizes::least_bytes(job) : 0);
}

KMeansResult best_of_restarts(const Job& job, const KMeansOptions& options, Session* session,
                              Workers& workers) {
  Runner runner(job, options, session, workers);
  KMeansResult best;
  for (std::size_t run = 0; run < runner.run_count(); ++run) {
    KMeansResult result = runner.run(Random(options.seed).fork(run));
    if (has_size_limits(options)) sizes::enforce_limits(job, options, workers, result);
    if (run == 0 || result.inertia < best.inertia) best = std::move(result);
  }
  return best;
}

void label_rows(Job job, std::string_view device, Workers& workers, KMeansResult& result) {
  workers.report({"labelling"});
  job.purpose = Purpose::query;
  const auto session = open_session(job, device, workers);
  session->assign(result.centers);
  result.inertia = session->loss(result.centers).value();
  result.labels = session->take_labels();
  result.sizes = sizes_of(result.labels, job.n_clusters);
  result.device = session->device();
}

}  // namespace nucleate
