// What a clustering command found, for its summary, its files and its report.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "nucleate/model.hpp"
#include "nucleate/scores.hpp"
#include "progress_line.hpp"

namespace nucleate::cli {

using Json = nlohmann::ordered_json;

struct Clustering {
  Model model;                       ///< Its medoids count the input's rows once the fit is over.
  std::vector<std::int32_t> labels;  ///< Of the rows of the fit.
  std::vector<std::size_t> sizes;
  std::string device;
  Json parameters;               ///< By their Python names.
  Json extras = Json::object();  ///< The command's own items in the JSON summary.
  std::string remark;            ///< And its own line in the plain one.
  std::vector<LossAtStep> history;
};

struct Candidate {
  std::size_t k;
  double inertia;
  Scores scores;
};

struct Outcome {
  Clustering clustering;
  std::vector<Candidate> candidates;      ///< If several k were tried.
  Matrix centers;                         ///< In the original units.
  std::vector<std::string> medoid_names;  ///< Empty where a row has none.
  double seconds = 0;
};

template <class Result>
Clustering clustering_of(const char* estimator, Result&& result, Metric metric) {
  return {.model = {.estimator = estimator,
                    .centers = std::move(result.centers),
                    .distance = {metric},
                    .inertia = result.inertia,
                    .n_iter = result.n_iter,
                    .stop_reason = result.stop_reason},
          .labels = std::move(result.labels),
          .sizes = std::move(result.sizes),
          .device = result.device};
}

/// Bytes that are not UTF-8 are replaced.
inline std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace nucleate::cli
