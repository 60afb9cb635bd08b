#include "kmeans/assign.hpp"

#include <algorithm>
#include <optional>

#include "backend/gpu_memory.hpp"
#include "backend/session.hpp"
#include "core/buffer.hpp"
#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"
#include "kmeans/distinct_centers.hpp"
#include "kmeans/unit_rows.hpp"

namespace nucleate {
namespace {

/// Checked rows and centres, and a session on them.
class Query {
 public:
  struct Extras {
    std::span<const double> weights = {};
    bool discards_labels = false;
    std::size_t top = 1;
    bool wants_every_center = false;
  };

  Query(MatrixView points, MatrixView centers, const Execution& execution, Metric metric,
        const Extras& extras)
      : workers_(execution), centers_(centers) {
    check_against_centers(points, centers);
    if (extras.top == 0 || extras.top > centers.rows()) {
      reject("top must be from 1 to the ", centers.rows(), " centres, not ", extras.top);
    }
    std::string device = following(points, execution).device;
    const Device wanted = device_named(device);
    if (extras.top > 1 && wanted.is_accelerator()) {
      check_device(wanted);
      device = "cpu";
    }
    points = readable_.emplace(points, device_named(is_spherical(metric) ? "cpu" : device));
    weights_.emplace(extras.weights, points.rows());
    if (is_spherical(metric)) {
      points = units_.emplace(points, workers_).view();
      centers_ = copy_ = unit_centers(centers.type(), centers);
    }
    const ElementType type = points.type() == centers.type() ? points.type() : ElementType::float64;
    if (centers_.type() != type || !centers_.is_plain() || centers_.stride() != centers_.cols()) {
      centers_ = copy_ = Matrix(type, centers_);
    }
    if (!extras.wants_every_center && !wanted.is_accelerator() && execution.max_memory == 0) {
      drop_twins(points.rows(), extras.top);
    }
    workers_.report({"labelling"});
    session_ = open_session({.points = points,
                             .weights = units_ ? units_->without_zero_rows(*weights_) : *weights_,
                             .purpose = Purpose::query,
                             .n_clusters = centers_.rows(),
                             .center_type = type,
                             .max_memory = execution.max_memory,
                             .discards_labels = extras.discards_labels,
                             .held_bytes = units_ ? units_->bytes() : 0,
                             .top = extras.top},
                            device, workers_);
  }

  /// Comes before `labels` and `inertia`.
  Query& search() {
    session_->assign(centers_);
    return *this;
  }

  /// Ends the query.
  std::vector<std::int32_t> labels() {
    std::vector<std::int32_t> labels = session_->take_labels();
    restore_numbers(labels);
    if (units_) units_->label_zero_rows(labels);
    return labels;
  }

  void write(std::size_t top, std::span<std::int32_t> labels, std::span<double> distances) {
    if (top > 1) {
      session_->rank(centers_, labels.data(), distances.data());
    } else {
      session_->assign(centers_);
      session_->write_labels(labels.data());
      if (!distances.empty()) session_->write_distances(centers_, distances.data());
    }
    restore_numbers(labels);
    if (!units_) return;
    units_->label_zero_rows(labels, top);
    if (!distances.empty()) units_->to_cosine(distances, top);
  }

  double inertia() {
    const double squares = session_->loss(centers_).value();
    return units_ ? units_->loss(squares, *weights_) : squares;
  }

  template <class Out>
  void transform(std::span<Out> out) {
    session_->all_distances(centers_, out.data(), kElementType<Out>);
    if (units_) units_->to_cosine(out, centers_.rows());
  }

 private:
  /// Of equal centres only the first `top` can be labels, and the others would leave rows in ties.
  void drop_twins(std::size_t rows, std::size_t top) {
    constexpr std::size_t kRowsToRepayALook = 1024;
    if (rows < kRowsToRepayALook) return;
    std::vector<std::size_t> distinct = distinct_centers(centers_, top);
    if (distinct.size() == centers_.rows()) return;
    check_not_too_large(centers_, magnitudes_of(centers_), kCentersName);  // By the user's numbers.
    numbers_ = std::move(distinct);
    centers_ = copy_ = gather_rows(centers_, numbers_);
  }

  void restore_numbers(std::span<std::int32_t> labels) const {
    if (numbers_.empty()) return;
    for (std::int32_t& label : labels) label = static_cast<std::int32_t>(numbers_[label]);
  }

  Workers workers_;
  MatrixView centers_;
  Matrix copy_;
  std::vector<std::size_t> numbers_;  ///< Of the centres, if some were dropped.
  std::optional<OnHost> readable_;
  std::optional<Weights> weights_;
  std::optional<UnitRows> units_;
  std::unique_ptr<Session> session_;
};

template <class Out>
void transform_into(MatrixView points, MatrixView centers, std::span<Out> out,
                    const Execution& execution, Metric metric) {
  Query query(points, centers, execution, metric, {.wants_every_center = true});
  check_output_size(out.size(), points.rows(), centers.rows());
  query.transform(out);
}

}  // namespace

std::vector<std::int32_t> predict(MatrixView points, MatrixView centers, const Execution& execution,
                                  Metric metric) {
  return Query(points, centers, execution, metric, {}).search().labels();
}

Assignment assign(MatrixView points, MatrixView centers, const Execution& execution,
                  Metric metric) {
  Query query(points, centers, execution, metric, {});
  Assignment result{large_vector<std::int32_t>(points.rows(), 0), large_vector(points.rows(), 0.0)};
  query.write(1, result.labels, result.distances);
  return result;
}

void assign(MatrixView points, MatrixView centers, std::span<std::int32_t> labels,
            std::span<double> distances, const Execution& execution, Metric metric) {
  assign(points, centers, 1, labels, distances, execution, metric);
}

void assign(MatrixView points, MatrixView centers, std::size_t top, std::span<std::int32_t> labels,
            std::span<double> distances, const Execution& execution, Metric metric) {
  Query query(points, centers, execution, metric, {.discards_labels = top == 1, .top = top});
  check_output_size(labels.size(), points.rows(), top);
  if (top > 1 || !distances.empty()) check_output_size(distances.size(), points.rows(), top);
  query.write(top, labels, distances);
}

double inertia(MatrixView points, MatrixView centers, std::span<const double> weights,
               const Execution& execution, Metric metric) {
  return Query(points, centers, execution, metric, {.weights = weights, .discards_labels = true})
      .search()
      .inertia();
}

std::pair<std::vector<std::int32_t>, double> labels_and_inertia(MatrixView points,
                                                                MatrixView centers,
                                                                std::span<const double> weights,
                                                                const Execution& execution) {
  Query query(points, centers, execution, Metric::euclidean, {.weights = weights});
  const double inertia = query.search().inertia();
  return {query.labels(), inertia};
}

void transform(MatrixView points, MatrixView centers, std::span<float> out,
               const Execution& execution, Metric metric) {
  transform_into(points, centers, out, execution, metric);
}

void transform(MatrixView points, MatrixView centers, std::span<double> out,
               const Execution& execution, Metric metric) {
  transform_into(points, centers, out, execution, metric);
}

}  // namespace nucleate
