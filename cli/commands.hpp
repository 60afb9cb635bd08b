// What each subcommand is asked to do. A failure throws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/peers.hpp"
#include "io/table.hpp"
#include "nucleate/kmeans.hpp"
#include "nucleate/kmedoids.hpp"
#include "nucleate/subcluster.hpp"

namespace nucleate::cli {

/// What the commands that read rows share.
struct InputCommand {
  std::vector<std::string> inputs;
  io::Wishes wishes;
  std::string model;
  std::string labels;
  bool json = false;
  bool verbose = false;
  Execution execution;
};

struct PredictCommand : InputCommand {};

struct FitCommand : InputCommand {
  std::vector<std::size_t> ks;  ///< Rising.
  std::uint64_t seed = 0;
  std::string weights;  ///< A file, or else a column.
  Scaling::Kind scale = Scaling::Kind::none;
  bool distances = false;
  std::string centers;
  std::string report;
  std::string checkpoint;
  Peers peers;
};

struct KMeansCommand : FitCommand {
  std::string initial_centers;
  KMeansOptions options;
};

struct KMedoidsCommand : FitCommand {
  std::vector<std::size_t> initial_medoids;
  KMedoidsOptions options;
};

struct SubclusterCommand : FitCommand {
  SubclusterOptions options;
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

struct DevicesCommand {
  bool json = false;
};

struct SelfTestCommand {
  std::size_t problems = 200;
  Execution execution;
};

void run(const DevicesCommand& command);
void run(const SelfTestCommand& command);
void run(const KMeansCommand& command);
void run(const KMedoidsCommand& command);
void run(const SubclusterCommand& command);
void run(const PredictCommand& command);
void run(const GenerateCommand& command);

}  // namespace nucleate::cli
