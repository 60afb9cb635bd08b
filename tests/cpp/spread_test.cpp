// Fits across ranks, with threads in place of processes.

#include <atomic>
#include <barrier>
#include <cmath>
#include <cstring>
#include <thread>

#include "nucleate/nucleate.hpp"
#include "same_results.hpp"
#include "selftest/random_costs.hpp"
#include "sets_under_test.hpp"

namespace nucleate {
namespace {

struct Room {
  explicit Room(std::size_t size) : barrier(static_cast<std::ptrdiff_t>(size)), posts(size) {}

  std::barrier<> barrier;
  std::vector<std::vector<std::byte>> posts;
  std::atomic<std::size_t> bytes_sent = 0;
};

class Seat final : public Communicator {
 public:
  Seat(Room& room, std::size_t rank) : room_(room), rank_(rank) {}

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return room_.posts.size(); }

  void all_gather(std::span<const std::byte> own, std::span<std::byte> all,
                  std::span<const std::size_t> sizes) const override {
    post(own);
    auto out = all.begin();
    for (std::size_t rank = 0; rank < size(); ++rank) {
      EXPECT_EQ(room_.posts[rank].size(), sizes[rank]);
      out = std::ranges::copy(room_.posts[rank], out).out;
    }
    room_.barrier.arrive_and_wait();
  }

  /// Each rank adds in an order of its own.
  void all_sum(std::span<double> values) const override {
    post(std::as_bytes(values));
    for (std::size_t step = 1; step < size(); ++step) {
      const std::vector<std::byte>& other = room_.posts[(rank_ + step) % size()];
      for (std::size_t i = 0; i < values.size(); ++i) {
        double value = 0;
        std::memcpy(&value, &other.at(i * sizeof value), sizeof value);
        values[i] += value;
      }
    }
    room_.barrier.arrive_and_wait();
  }

 private:
  void post(std::span<const std::byte> own) const {
    room_.bytes_sent += own.size();
    room_.posts[rank_].assign(own.begin(), own.end());
    room_.barrier.arrive_and_wait();
  }

  Room& room_;
  std::size_t rank_;
};

/// Returns the bytes that were sent.
std::size_t on_ranks(std::size_t count, const std::function<void(const Communicator&)>& body) {
  Room room(count);
  {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (std::size_t rank = 0; rank < count; ++rank) {
      threads.emplace_back([&, rank] { body(Seat(room, rank)); });
    }
  }
  return room.bytes_sent;
}

/// Uneven, and often with empty shards.
std::vector<std::size_t> cuts_of(std::size_t rows, std::uint64_t seed) {
  Random random(seed);
  std::vector<std::size_t> cuts{0, rows};
  for (std::size_t i = 0; i < std::array{1U, 2U, 4U}[seed % 3]; ++i) {
    cuts.push_back(testing::pick(random, {cuts.back(), testing::below(random, rows + 1),
                                          testing::below(random, rows + 1), std::size_t{1}}));
  }
  std::ranges::sort(cuts);
  return cuts;
}

/// The result of rank 0, with the labels of all. The others must have the same.
template <class Result, class Options>
Result spread(Result (*fit)(MatrixView, const Options&), MatrixView points, const Options& options,
              const std::vector<std::size_t>& cuts, std::size_t* bytes_sent = nullptr) {
  std::vector<Result> results(cuts.size() - 1);
  const std::size_t sent = on_ranks(results.size(), [&](const Communicator& ranks) {
    const std::size_t first = cuts[ranks.rank()];
    const std::size_t count = cuts[ranks.rank() + 1] - first;
    Options own = options;
    own.communicator = &ranks;
    own.execution.n_threads = 1;
    if (!own.weights.empty()) own.weights = own.weights.subspan(first, count);
    results[ranks.rank()] = fit(count == 0 ? MatrixView() : slice(points, first, count), own);
  });
  if (bytes_sent != nullptr) *bytes_sent = sent;
  std::vector<std::int32_t> labels;
  for (Result& result : results) {
    std::ranges::copy(std::exchange(result.labels, {}), std::back_inserter(labels));
    expect_same_fit(result, results[0]);
  }
  results[0].labels = labels;
  return results[0];
}

TEST(Spread, LloydGivesTheSameBytes) {
  for (std::uint64_t seed = 0; seed < problem_count() && !HasFailure(); ++seed) {
    const testing::Problem problem(seed);
    SCOPED_TRACE(problem.description);
    KMeansOptions options = problem.options;
    options.algorithm = Algorithm::lloyd;
    expect_same_fit(spread(kmeans, problem.points, options, cuts_of(problem.points.rows(), seed)),
                    kmeans(problem.points, options));
  }
}

TEST(Spread, AlternationGivesTheSameBytes) {
  for (std::uint64_t seed = 0; seed < problem_count() && !HasFailure(); ++seed) {
    const testing::RandomCosts costs(seed);
    const auto* rows = std::get_if<RowCosts>(&costs.input);
    if (rows == nullptr) continue;
    SCOPED_TRACE(costs.description);
    const KMedoidsOptions options{
        .n_clusters = costs.k(),
        .metric = costs.distance.metric,
        .method = MedoidMethod::alternate,
        .init = seed % 4 == 0 ? MedoidInit::random : MedoidInit::kmedoids_plus_plus,
        .n_init = 1 + seed % 2,
        .seed = seed,
        .weights = costs.problem.weights};
    expect_same_fit(
        spread<KMedoidsResult>(kmedoids, rows->clients, options, cuts_of(costs.rows(), seed)),
        kmedoids(rows->clients, options));
  }
}

TEST(Spread, RanksMayEachHaveADevice) {
  const Matrix points = loose_blobs(300, 20, 5);
  KMeansOptions means{.n_clusters = 7, .algorithm = Algorithm::lloyd};
  KMedoidsOptions medoids{.n_clusters = 7, .method = MedoidMethod::alternate};
  const auto expected = std::pair(kmeans(points, means), kmedoids(points, medoids));
  means.execution.device = medoids.execution.device = "ascend:0/tiled";
  expect_same_fit(spread(kmeans, points, means, {0, 90, 300}), expected.first);
  expect_same_fit(spread<KMedoidsResult>(kmedoids, points, medoids, {0, 90, 300}), expected.second);
  means.execution.device = "ascend";
  on_ranks(2, [&](const Communicator& ranks) {
    KMeansOptions own = means;
    own.communicator = &ranks;
    EXPECT_EQ(kmeans(points, own).device, "ascend:" + std::to_string(ranks.rank()));
  });
}

TEST(Spread, TheDefaultAndSubclusteringGiveTrueLabelsAndALowLoss) {
  for (const std::size_t cols : {1, 3, 16}) {
    const Matrix points = loose_blobs(3000, cols, 12);
    const double usual = kmeans(points, {.n_clusters = 12}).inertia;
    const KMeansResult two = spread(kmeans, points, {.n_clusters = 12}, {0, 700, 3000});
    expect_same_fit(spread(kmeans, points, {.n_clusters = 12}, {0, 0, 1, 2000, 3000}), two);
    const KMeansResult grouped =
        spread(subcluster, points, {.n_clusters = 12}, {0, 0, 1, 2000, 3000});
    for (const KMeansResult& result : {two, grouped}) {
      EXPECT_EQ(result.labels, predict(points, result.centers));
      EXPECT_EQ(result.inertia, inertia(points, result.centers));
    }
    EXPECT_LT(two.inertia, 1.05 * usual);
    EXPECT_LT(grouped.inertia, 1.3 * usual);
  }
}

TEST(Spread, TheDefaultFindsALoneRow) {
  Matrix points(ElementType::float32, 100'000, 2);
  mutable_row_of<float>(points, 77'777)[0] = 1000;
  EXPECT_EQ(spread(kmeans, points, {.n_clusters = 2}, {0, 50'000, 100'000}).inertia, 0);
}

TEST(Spread, TrafficDoesNotGrowWithTheRows) {
  const auto bytes_for = [](std::size_t rows) {
    const Matrix points = loose_blobs(rows, 8, 1);
    const std::vector<std::size_t> start{0, 1, 2, 3};
    std::array<std::size_t, 2> bytes{};
    spread(kmeans, points, {.n_clusters = 4, .initial_centers = slice(points, 0, 4), .max_iter = 2},
           {0, rows / 2, rows}, bytes.data());
    spread<KMedoidsResult, KMedoidsOptions>(
        kmedoids, points,
        {.n_clusters = 4, .metric = Metric::sqeuclidean, .initial_medoids = start, .max_iter = 1},
        {0, rows / 2, rows}, &bytes[1]);
    return bytes;
  };
  const auto few = bytes_for(2000);
  const auto many = bytes_for(20'000);
  EXPECT_LE(many[0], few[0] * 3 / 2);  // The exact sums may gain a limb.
  EXPECT_EQ(many[1], few[1]);
}

TEST(Spread, OneRanksFailureEndsAll) {
  const Matrix points = loose_blobs(50, 3, 2);
  Matrix bad = points;
  mutable_row_of<float>(bad, 7)[1] = NAN;
  const auto expect_message = [&](MatrixView odd_points, KMeansOptions odd, std::string_view part) {
    on_ranks(3, [&](const Communicator& ranks) {
      KMeansOptions options = ranks.rank() == 1 ? odd : KMeansOptions();
      options.communicator = &ranks;
      try {
        kmeans(ranks.rank() == 1 ? odd_points : points.view(), options);
        ADD_FAILURE() << part;
      } catch (const std::exception& error) {
        EXPECT_NE(std::string_view(error.what()).find(part), std::string_view::npos)
            << error.what();
      }
    });
  };
  expect_message(bad, {}, "rank 1: there is a NaN at row 7");
  expect_message(loose_blobs(50, 4, 2), {}, "rank 1 has 4 columns");
  expect_message(points, {.n_clusters = 9}, "rank 1 has n_clusters=9");
  expect_message(points, {.execution = {.max_memory = 100}}, "rank 1: max_memory is 100");
  expect_message(points, {.execution = {.device = "cpu:none"}}, "rank 1: the instruction set");
  expect_message(points, {.weights = std::vector(50, 1.0)}, "there are 0 weights for 50 rows");
}

}  // namespace
}  // namespace nucleate
