// Times the public C++ interface on memory that cpp_calls.py lends it.
#include <chrono>
#include <memory>
#include <nucleate/nucleate.hpp>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace {

using namespace nucleate;

// cpp_calls.py mirrors these two.
struct Array {
  const void* values;
  std::size_t value_bytes;
  std::size_t rows;
  std::size_t cols;
  std::ptrdiff_t row_step;
  std::ptrdiff_t col_step;
  // Null unless it is sparse.
  const std::int64_t* starts;
  const std::int32_t* columns;
};

struct Call {
  const char* feature;
  const char* metric;
  Array points;
  Array centers;
  const double* weights;
  const std::int32_t* labels;
  std::size_t k;
  std::size_t runs;
  /// By feature: the most iterations, the size limit, the problems, or the nearest centres.
  std::size_t count;
};

std::unique_ptr<RowReader> reader_of(const Array& array) {
  const bool is_wide = array.value_bytes == sizeof(double);
  if (array.starts != nullptr) {
    return std::make_unique<SparseRows>(
        std::span(array.starts, array.rows + 1), std::span(array.columns, array.starts[array.rows]),
        array.values, is_wide ? ElementType::float64 : ElementType::float32, array.cols);
  }
  const Storage narrow = array.value_bytes == 1   ? Storage::uint8
                         : array.value_bytes == 2 ? Storage::float16
                                                  : Storage::float32;
  return std::make_unique<StoredRows>(array.values, is_wide ? Storage::float64 : narrow, array.rows,
                                      array.cols,
                                      StoredRows::Steps{array.row_step, array.col_step});
}

/// Calls `fill` with room for every distance, in the type of the centres.
template <class Fill>
void with_output(MatrixView points, MatrixView centers, const Fill& fill) {
  const std::size_t size = points.rows() * centers.rows();
  const auto as = [&]<class T>(T) {
    fill(std::span(std::make_unique_for_overwrite<T[]>(size).get(), size));
  };
  centers.type() == ElementType::float32 ? as(float{}) : as(double{});
}

void run_with_centers(const Call& call, MatrixView points, MatrixView centers) {
  const std::string_view feature = call.feature;
  const Distance distance{metric_named(call.metric)};
  if (feature == "lloyd") {
    kmeans(points,
           {.n_clusters = call.k, .initial_centers = centers, .max_iter = call.count, .tol = 0});
  } else if (feature == "predict") {
    predict(points, centers);
  } else if (feature == "score") {
    inertia(points, centers);
  } else if (feature == "transform") {
    with_output(points, centers, [&](auto out) { transform(points, centers, out); });
  } else if (feature == "nearest") {
    std::vector<std::int32_t> labels(points.rows() * call.count);
    std::vector<double> distances(labels.size());
    assign(points, centers, call.count, labels, distances);
  } else if (feature == "medoid predict") {
    nearest_medoids(points, centers, distance);
  } else if (feature == "medoid transform") {
    with_output(points, centers,
                [&](auto out) { medoid_distances(points, centers, distance, out); });
  } else {
    throw std::invalid_argument(call.feature);
  }
}

void run(const Call& call) {
  const auto reader = reader_of(call.points);
  const MatrixView points = *reader;
  if (call.centers.values != nullptr)
    return run_with_centers(call, points, *reader_of(call.centers));

  const std::string_view feature = call.feature;
  const Metric metric = metric_named(call.metric);
  const std::span weights(call.weights, call.weights == nullptr ? 0 : points.rows());
  if (feature == "KMeans") {
    kmeans(points, {.n_clusters = call.k,
                    .n_init = call.runs,
                    .metric = metric,
                    .size_max = call.count,
                    .weights = weights});
  } else if (feature == "MiniBatchKMeans") {
    minibatch_kmeans(points, {.n_clusters = call.k, .n_init = call.runs, .weights = weights});
  } else if (feature == "batch") {
    const std::size_t rows = points.rows() / call.count;
    std::vector<std::unique_ptr<RowReader>> readers;
    std::vector<MatrixView> problems;
    for (Array part = call.points; problems.size() < call.count;) {
      part.rows = rows;
      problems.push_back(*readers.emplace_back(reader_of(part)));
      part.values = static_cast<const std::byte*>(part.values) + rows * part.row_step;
    }
    kmeans_batch(problems, {.n_clusters = call.k});
  } else if (feature == "p-median") {
    p_median(CostMatrix(points), {.p = call.k});
  } else if (feature == "subcluster") {
    subcluster(points, {.n_clusters = call.k});
  } else if (feature == "medoids") {
    kmedoids(points, {.n_clusters = call.k, .metric = metric});
  } else if (feature == "stored medoids") {
    kmedoids(CostMatrix(points), {.n_clusters = call.k});
  } else if (feature == "silhouette") {
    silhouette_score(points, {call.labels, points.rows()}, {.distance = {metric}});
  } else {
    throw std::invalid_argument(call.feature);
  }
}

}  // namespace

extern "C" double seconds_of(const Call* call) {
  const auto began = std::chrono::steady_clock::now();
  run(*call);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}
