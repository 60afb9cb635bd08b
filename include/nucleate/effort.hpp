#pragma once

#include <string_view>

namespace nucleate {

/// How long a search for medoids or sites goes on. Each level ends where no single swap helps.
enum class Effort {
  low,     ///< The first such place.
  medium,  ///< The best of it and of a brief attempt to leave it.
  high,    ///< Many attempts, whose best parts are combined.
};

/// Rejects an unknown name, listing the known ones.
Effort effort_named(std::string_view name);

}  // namespace nucleate
