#pragma once

#include <string_view>

namespace nucleate {

/// How long a search goes on. For medoids and sites, each level ends where no single swap helps.
enum class Effort {
  low,     ///< Briefly: for medoids, to the first such place.
  medium,  ///< With a brief attempt to leave that, unless there are few rows.
  high,    ///< With many attempts.
};

std::string_view to_string(Effort effort);
/// Rejects an unknown name, listing the known ones.
Effort effort_named(std::string_view name);

}  // namespace nucleate
