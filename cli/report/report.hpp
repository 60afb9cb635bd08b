#pragma once

#include <string>

#include "dataset.hpp"
#include "outcome.hpp"

namespace nucleate::cli {

/// One page of HTML, with no script and nothing to load.
std::string report_of(const FitCommand& command, const Dataset& data, const Outcome& outcome);

}  // namespace nucleate::cli
