#pragma once

#include <span>
#include <string>

#include "nucleate/kmeans.hpp"

namespace nucleate::cli {

struct Summary {
  const KMeansResult& result;
  std::span<const std::string> columns;  ///< Empty if they have no names.
  double seconds;
};

std::string as_text(const Summary& summary);
std::string as_json(const Summary& summary);

}  // namespace nucleate::cli
