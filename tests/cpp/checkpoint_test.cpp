#include <unistd.h>

#include <filesystem>

#include "nucleate/nucleate.hpp"
#include "same_results.hpp"

namespace nucleate {
namespace {

struct Stop {};

class Checkpoints : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path); }

  /// Stops the fit again and again, each time after a few steps, until it gets to its end.
  template <class Result, class Options>
  void expect_resumes(Result (*fit)(MatrixView, const Options&), MatrixView points, Options options,
                      int steps_each = 3) {
    std::filesystem::remove(path);
    const Result expected = fit(points, options);
    options.checkpoint = path;
    int steps = 0;
    options.execution.on_step = [&](const auto&) {
      if (++steps == steps_each) throw Stop();
    };
    for (int stops = 0; stops < 500; ++stops, steps = 0) {
      try {
        expect_same_fit(fit(points, options), expected);
        EXPECT_GT(stops, 0) << options.n_clusters << " clusters";
        options.execution.on_step = {};
        return expect_same_fit(fit(points, options), expected);
      } catch (const Stop&) {
        continue;
      }
    }
    ADD_FAILURE() << "it makes no progress";
  }

  const std::string path = ::testing::TempDir() + "nucleate-" + std::to_string(getpid());
};

TEST_F(Checkpoints, LloydGoesOnToTheSameBytes) {
  const Matrix points(ElementType::float64, loose_blobs(1500, 5, 4));
  std::vector<double> weights(points.rows());
  std::ranges::generate(weights, [random = Random(1)]() mutable { return random.uniform(); });
  expect_resumes(
      kmeans, points,
      {.n_clusters = 20, .n_init = 3, .tol = 0, .algorithm = Algorithm::lloyd, .weights = weights});
  expect_resumes(kmeans, points, {.n_clusters = 6, .algorithm = Algorithm::lloyd, .size_max = 260});
  expect_resumes(subcluster, points, {.n_clusters = 20, .refine = true}, 4);
}

TEST_F(Checkpoints, TheSearchGoesOnToTheSameBytes) {
  expect_resumes(kmeans, loose_blobs(12'000, 24, 9), {.n_clusters = 16, .n_init = 2});
  expect_resumes(kmeans, loose_blobs(5000, 16, 9), {.n_clusters = 210}, 2);
  expect_resumes(kmeans, loose_blobs(3000, 3, 9), {.n_clusters = 30}, 2);
}

TEST_F(Checkpoints, AlternationGoesOnToTheSameBytes) {
  expect_resumes<KMedoidsResult, KMedoidsOptions>(kmedoids, loose_blobs(1000, 2, 3),
                                                  {.n_clusters = 12,
                                                   .method = MedoidMethod::alternate,
                                                   .init = MedoidInit::random,
                                                   .n_init = 2});
}

TEST_F(Checkpoints, OthersAreRefusedAndKept) {
  Matrix points = loose_blobs(100, 3, 2);
  const KMeansResult expected = kmeans(points, {.checkpoint = path});
  EXPECT_THROW(kmeans(points, {.seed = 1, .checkpoint = path}), std::invalid_argument);
  EXPECT_THROW(kmedoids(points, {.checkpoint = path}), std::invalid_argument);
  EXPECT_THROW(kmeans(points, {.weights = std::vector(100, 2.0), .checkpoint = path}),
               std::invalid_argument);
  std::swap_ranges(mutable_row_of<float>(points, 0), mutable_row_of<float>(points, 1),
                   mutable_row_of<float>(points, 99));
  EXPECT_THROW(kmeans(points, {.checkpoint = path}), std::invalid_argument);
  points = loose_blobs(100, 3, 2);
  expect_same_fit(kmeans(points, {.checkpoint = path}), expected);
  for (auto size = std::filesystem::file_size(path); size > 7;) {
    std::filesystem::resize_file(path, size -= 7);
    EXPECT_THROW(kmeans(points, {.checkpoint = path}), std::invalid_argument) << size;
  }
}

}  // namespace
}  // namespace nucleate
