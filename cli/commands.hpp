// What each subcommand is asked to do. A failure throws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "nucleate/kmeans.hpp"

namespace nucleate::cli {

struct KMeansCommand {
  std::string input;
  std::string weights;
  std::string initial_centers;
  std::string labels;
  std::string centers;
  bool json = false;
  bool verbose = false;
  KMeansOptions options;
};

struct GenerateCommand {
  std::string output;
  std::string kind = "blobs";
  std::string dtype = "float32";
  std::size_t n_samples = 10'000;
  std::size_t n_features = 16;
  std::size_t n_clusters = 8;
  std::uint64_t seed = 0;
};

void run(const KMeansCommand& command);
void run(const GenerateCommand& command);

}  // namespace nucleate::cli
