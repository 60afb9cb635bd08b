// libnucleate_mpi: the only code that links MPI. An error in MPI itself ends all the ranks.

#include <mpi.h>

#include <cstring>
#include <numeric>
#include <vector>

#include "distributed/launched_ranks.hpp"

namespace nucleate {
namespace {

class World final : public LaunchedRanks {
 public:
  World() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return size_; }

  void all_gather(std::span<const std::byte> own, std::span<std::byte> all,
                  std::span<const std::size_t> sizes) const override {
    const std::vector<int> counts(sizes.begin(), sizes.end());
    std::vector<int> starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    MPI_Allgatherv(own.data(), counts[rank_], MPI_BYTE, all.data(), counts.data(), starts.data(),
                   MPI_BYTE, MPI_COMM_WORLD);
  }

  void all_sum(std::span<double> values) const override {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
  }

  void finish() override { MPI_Finalize(); }

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace
}  // namespace nucleate

extern "C" [[gnu::visibility("default")]] void* nucleate_open_driver(const char* version,
                                                                     std::size_t argument_bytes) {
  using namespace nucleate;
  if (std::strcmp(version, NUCLEATE_VERSION) != 0 || argument_bytes != sizeof(LaunchedRanks)) {
    return nullptr;
  }
  static World world;
  return static_cast<LaunchedRanks*>(&world);
}
