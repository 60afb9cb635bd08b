#pragma once

#include <string_view>

namespace nucleate {

enum class StopReason {
  converged,  ///< No centre moved, or no swap helps.
  tol,        ///< The centres moved less than `tol` allows.
  cycle,      ///< The centres are those of two iterations ago.
  max_iter,
};

std::string_view to_string(StopReason reason);
/// Rejects an unknown name, listing the known ones.
StopReason stop_reason_named(std::string_view name);

}  // namespace nucleate
