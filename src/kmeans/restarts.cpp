#include "kmeans/restarts.hpp"

#include <algorithm>
#include <utility>

#include "backend/sketch/sketch.hpp"
#include "core/labels.hpp"
#include "core/memory_budget.hpp"
#include "core/rows/picked_rows.hpp"
#include "core/validation.hpp"
#include "kmeans/line/optimum.hpp"
#include "kmeans/lloyd.hpp"
#include "kmeans/options.hpp"
#include "kmeans/search/coreset.hpp"
#include "kmeans/search/routes.hpp"
#include "kmeans/seeding.hpp"
#include "kmeans/sizes/size_limits.hpp"
#include "kmeans/unit_rows.hpp"

namespace nucleate {
namespace {

enum class Start { given, optimum, seeds, search, coreset };

Start start_of(const Job& job, const KMeansOptions& options) {
  if (options.initial_centers) return Start::given;
  // With one cluster, any start leads to the optimum.
  if (options.algorithm == Algorithm::lloyd || job.n_clusters == 1 || is_sparse(job.points)) {
    return Start::seeds;
  }
  if (job.points.cols() == 1 && !job.is_spherical && job.peers.is_alone()) return Start::optimum;
  // The search runs on the host, where long rows would keep an accelerator waiting.
  const bool is_for_device = Sketch::suits_codes(job.points.cols()) &&
                             device_named(options.execution.device).is_accelerator();
  if (options.max_iter == 1 || is_for_device) return Start::seeds;
  if (search::coreset_size(job, options) > 0) return Start::coreset;
  return job.peers.is_alone() ? Start::search : Start::seeds;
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

  KMeansResult run(Random random, const Checkpoint& checkpoint) {
    if (auto start = Lloyd::restore(checkpoint)) return iterate(std::move(*start), checkpoint);
    if (start_ == Start::coreset) return iterate(search_coreset(random, checkpoint), checkpoint);
    if (start_ != Start::search) return iterate({starting_centers(random)}, checkpoint);

    const search::Route route{job_, options_, random.fork(kSearch), checkpoint, workers_};
    std::optional<search::Found> found = search_codes(route);
    if (!found) {
      found = search::improve_seeds(route, starting_centers(random), session());
    } else if (!wants_fixed_point()) {
      KMeansResult result = label(*found);
      if (!std::ranges::contains(result.sizes, 0)) return result;
    }
    return iterate({std::move(found->centers), found->passes}, checkpoint);
  }

 private:
  /// Seeding forks by the number of seeds.
  static constexpr std::uint64_t kSearch = ~std::uint64_t{0};

  std::optional<search::Found> search_codes(const search::Route& route) {
    search::Found found;
    auto& [centers, passes, ran_out] = found;
    if (route.checkpoint.restore("found", centers, passes, ran_out)) return found;
    std::size_t spare = 0;
    if (job_.max_memory != 0) {
      session();  // Opening it checks the budget. Its caches take the rest once Lloyd has run.
      spare = lloyd_ ? 0 : (job_.max_memory - job_.held_bytes) / 4 * 3;
    }
    std::optional<search::Found> fresh = search::search_codes(route, spare);
    if (fresh) route.checkpoint.save("found", fresh->centers, fresh->passes, fresh->ran_out);
    return fresh;
  }

  /// Rank 0 fits the sample, as a job of its own.
  Lloyd::Start search_coreset(Random random, const Checkpoint& checkpoint) {
    if (own_session_) close_session();
    search::Coreset coreset = search::draw_coreset(job_, options_, random.fork(kSearch), workers_);
    if (coreset.rows.size() < 2 * job_.n_clusters) return {starting_centers(random)};
    KMeansResult fit{.centers = Matrix(job_.center_type, job_.n_clusters, job_.points.cols())};
    double least_gain = 0;
    if (job_.peers.rank() == 0) {
      const PickedRows in_place(job_.points, coreset.rows);
      const Weights weights(std::move(coreset.weights));
      KMeansOptions once = options_;
      once.n_init = 1;
      once.seed = random.next();
      Job sample{.points = coreset.values.rows() > 0 ? coreset.values.view() : in_place,
                 .weights = weights,
                 .purpose = Purpose::fit,
                 .n_clusters = job_.n_clusters,
                 .center_type = job_.center_type,
                 .max_memory = job_.max_memory,
                 .is_derived = true,
                 .is_spherical = job_.is_spherical};
      sample.held_bytes = job_.held_bytes + 32 * coreset.rows.size() +
                          coreset.values.rows() * row_bytes_of(job_.points) +
                          bytes_beside_session(sample, once);
      Workers team = workers_.team();
      fit = best_of_restarts(sample, once, nullptr, team, checkpoint.within("coreset"));
      least_gain = search::least_gain_after(sample, once, fit);
    }
    job_.peers.complete(fit.centers.data(), job_.n_clusters, row_bytes_of(fit.centers),
                        [&](std::size_t) { return job_.peers.rank() == 0; });
    // Few columns make a pass cheap.
    const bool stops_early = Sketch::suits_codes(job_.points.cols()) && !wants_fixed_point();
    return {std::move(fit.centers), 1, stops_early ? job_.peers.largest(least_gain) : 0};
  }

  void close_session() {
    lloyd_.reset();
    own_session_.reset();
    session_ = nullptr;
  }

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
    return options_.effort == Effort::medium && job_.all_rows() * job_.points.cols() <= 1 << 18;
  }

  KMeansResult iterate(Lloyd::Start start, const Checkpoint& checkpoint) {
    if (!lloyd_) lloyd_.emplace(job_, options_, session(), workers_);
    KMeansResult result = lloyd_->run(std::move(start), checkpoint);
    result.sizes = sizes_of(result.labels, job_.n_clusters, job_.peers);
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
                              Workers& workers, const Checkpoint& checkpoint) {
  Runner runner(job, options, session, workers);
  return best_of(runner.run_count(), checkpoint, [&](std::size_t run, const Checkpoint& own) {
    KMeansResult result = runner.run(Random(options.seed).fork(run), own);
    if (has_size_limits(options)) sizes::enforce_limits(job, options, workers, result);
    return result;
  });
}

void label_rows(Job job, std::string_view device, Workers& workers, KMeansResult& result) {
  workers.report({"labelling"});
  job.purpose = Purpose::query;
  const auto session = open_session(job, device, workers);
  session->assign(result.centers);
  result.inertia = session->loss(result.centers).value();
  result.labels = session->take_labels();
  result.sizes = sizes_of(result.labels, job.n_clusters, job.peers);
  result.device = session->device();
}

}  // namespace nucleate
