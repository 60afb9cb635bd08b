// A session whose passes over the rows and centres run on another device. The sums, the draws and
// the measurements stay here.
#pragma once

#include <memory>
#include <string_view>

#include "backend/cpu/passes.hpp"
#include "backend/cpu/row_store.hpp"

namespace nucleate::cpu {

/// Its results are defined as those of `Session` are.
class Offload {
 public:
  virtual ~Offload() = default;

  virtual std::string_view device() const = 0;
  /// Brings the labels up to date. They are -1 on a run's first call.
  virtual void label(MatrixView centers, std::span<std::int32_t> labels) = 0;
  /// Lowers the squared distances, which are infinite on a run's first call.
  virtual void add_seeds(MatrixView seeds, bool is_first, double* distances) = 0;
  virtual std::vector<std::uint64_t> gains(MatrixView candidates,
                                           std::span<const SampledRow> sample,
                                           const double* distances) = 0;
};

template <class T>
std::unique_ptr<Assigner> make_offloaded_assigner(RowStore<T>& store, Offload& offload);
std::unique_ptr<Seeder> make_offloaded_seeder(const Job& job, Offload& offload, Workers& workers);

}  // namespace nucleate::cpu
