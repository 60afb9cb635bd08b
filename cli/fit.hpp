// The steps that every clustering command shares.
#pragma once

#include <functional>

#include "dataset.hpp"
#include "outcome.hpp"

namespace nucleate::cli {

/// Checks the outputs before any work is spent, and reads the input. `other_input` may be empty.
Dataset open_dataset(const FitCommand& command, Metric metric, const std::string& other_input = {});

template <class Options>
void set_common_options(const FitCommand& command, const Dataset& data, Options& options) {
  options.weights = data.weights();
  options.seed = command.seed;
  options.communicator = command.peers.communicator();
  options.checkpoint = command.checkpoint;
}

using Fit = std::function<Clustering(std::size_t k, const Execution& execution)>;

/// Fits each k, keeps the best, and writes what was asked for.
void fit_and_write(const FitCommand& command, const Dataset& data, const Fit& fit);

}  // namespace nucleate::cli
