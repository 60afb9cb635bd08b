#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "nucleate/stop_reason.hpp"

namespace nucleate::cli {

struct Summary {
  std::size_t rows;
  std::size_t cols;
  std::span<const std::string> columns;  ///< Empty if they have no names.
  std::span<const std::size_t> sizes;
  double inertia;
  std::size_t n_iter;
  StopReason stop_reason;
  std::string_view device;
  double seconds;
  std::string_view metric = {};  ///< Empty for plain k-means.
  // For k-medoids.
  std::span<const std::size_t> medoids = {};
  std::string_view method = {};
  // For subclustering.
  std::string_view scheme = {};
  std::size_t n_subclusters = 0;
  std::size_t n_points = 0;
};

template <class Result>
Summary summary_of(const Result& result, std::size_t cols, std::span<const std::string> columns,
                   double seconds) {
  return {result.labels.size(), cols,          columns, result.sizes, result.inertia, result.n_iter,
          result.stop_reason,   result.device, seconds};
}

std::string as_text(const Summary& summary);
std::string as_json(const Summary& summary);

}  // namespace nucleate::cli
