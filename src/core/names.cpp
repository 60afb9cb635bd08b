// The names that users type for the public enumerations.

#include <string>

#include "core/errors.hpp"
#include "nucleate/kmeans.hpp"
#include "nucleate/kmedoids.hpp"
#include "nucleate/subcluster.hpp"

namespace nucleate {
namespace {

/// A value's first name is the one that is reported.
template <class Value>
struct Name {
  std::string_view text;
  Value value;
};

constexpr Name<StopReason> kStopReasons[] = {{"converged", StopReason::converged},
                                             {"tol", StopReason::tol},
                                             {"cycle", StopReason::cycle},
                                             {"max_iter", StopReason::max_iter}};

constexpr Name<Metric> kMetrics[] = {
    {"euclidean", Metric::euclidean}, {"sqeuclidean", Metric::sqeuclidean},
    {"manhattan", Metric::manhattan}, {"chebyshev", Metric::chebyshev},
    {"cosine", Metric::cosine},       {"haversine", Metric::haversine},
    {"hamming", Metric::hamming},     {"jaccard", Metric::jaccard},
    {"gower", Metric::gower},         {"l1", Metric::manhattan},
    {"cityblock", Metric::manhattan}, {"l2", Metric::euclidean}};

constexpr Name<MedoidMethod> kMethods[] = {{"auto", MedoidMethod::automatic},
                                           {"swap", MedoidMethod::swap},
                                           {"alternate", MedoidMethod::alternate},
                                           {"narrowed", MedoidMethod::narrowed},
                                           {"pam", MedoidMethod::swap},
                                           {"fasterpam", MedoidMethod::swap}};

constexpr Name<MedoidInit> kMedoidInits[] = {{"k-medoids++", MedoidInit::kmedoids_plus_plus},
                                             {"random", MedoidInit::random},
                                             {"build", MedoidInit::build}};

constexpr Name<Init> kInits[] = {{"k-means++", Init::kmeans_plus_plus}, {"random", Init::random}};

constexpr Name<Algorithm> kAlgorithms[] = {
    {"auto", Algorithm::automatic}, {"lloyd", Algorithm::lloyd}, {"elkan", Algorithm::lloyd}};

constexpr Name<EmptyClusters> kEmptyRules[] = {{"relocate", EmptyClusters::relocate},
                                               {"keep", EmptyClusters::keep}};

constexpr Name<Effort> kEfforts[] = {
    {"low", Effort::low}, {"medium", Effort::medium}, {"high", Effort::high}};

constexpr Name<Scheme> kSchemes[] = {{"unequal", Scheme::unequal}, {"equal", Scheme::equal}};

constexpr Name<Metric> kLandmarkMetrics[] = {{"euclidean", Metric::euclidean},
                                             {"manhattan", Metric::manhattan}};

template <class Value, std::size_t Count>
std::string_view name_of(const Name<Value> (&names)[Count], Value value) {
  for (const auto& name : names) {
    if (name.value == value) return name.text;
  }
  return "unknown";
}

template <class Value, std::size_t Count>
Value value_of(const Name<Value> (&names)[Count], std::string_view what, std::string_view text) {
  for (const auto& name : names) {
    if (name.text == text) return name.value;
  }
  std::string known;
  for (const auto& name : names) known += concat("'", name.text, "', ");
  reject(what, " must be one of ", known, "not '", text, "'");
}

}  // namespace

std::string_view to_string(StopReason reason) { return name_of(kStopReasons, reason); }
std::string_view to_string(Metric metric) { return name_of(kMetrics, metric); }
std::string_view to_string(MedoidMethod method) { return name_of(kMethods, method); }
std::string_view to_string(MedoidInit init) { return name_of(kMedoidInits, init); }
std::string_view to_string(Init init) { return name_of(kInits, init); }
std::string_view to_string(Algorithm algorithm) { return name_of(kAlgorithms, algorithm); }
std::string_view to_string(EmptyClusters rule) { return name_of(kEmptyRules, rule); }
std::string_view to_string(Effort effort) { return name_of(kEfforts, effort); }
std::string_view to_string(Scheme scheme) { return name_of(kSchemes, scheme); }

StopReason stop_reason_named(std::string_view name) {
  return value_of(kStopReasons, "the stop reason", name);
}
Metric metric_named(std::string_view name) { return value_of(kMetrics, "metric", name); }
MedoidMethod medoid_method_named(std::string_view name) {
  return value_of(kMethods, "method", name);
}
MedoidInit medoid_init_named(std::string_view name) { return value_of(kMedoidInits, "init", name); }
Init init_named(std::string_view name) { return value_of(kInits, "init", name); }
Algorithm algorithm_named(std::string_view name) {
  return value_of(kAlgorithms, "algorithm", name);
}
EmptyClusters empty_clusters_named(std::string_view name) {
  return value_of(kEmptyRules, "empty_clusters", name);
}
Effort effort_named(std::string_view name) { return value_of(kEfforts, "effort", name); }
Scheme scheme_named(std::string_view name) { return value_of(kSchemes, "scheme", name); }
Metric landmark_metric_named(std::string_view name) {
  return value_of(kLandmarkMetrics, "landmark_metric", name);
}

}  // namespace nucleate
