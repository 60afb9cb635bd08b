// libnucleate_ascend: the `Driver` over AscendCL and aclnn. The tests compile it over a stand-in
// for them.

#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_addmm.h>
#include <aclnnop/aclnn_clamp.h>
#include <aclnnop/aclnn_index_select.h>
#include <aclnnop/aclnn_mul.h>
#include <aclnnop/aclnn_reduce_sum.h>
#include <aclnnop/aclnn_sqrt.h>
#include <aclnnop/aclnn_topk.h>

#include <algorithm>
#include <cstring>

#include "backend/ascend/driver.hpp"
#include "backend/ascend/module/operators.hpp"

namespace nucleate::ascend {
namespace {

/// cubeMathType KEEP_DTYPE. HF32 keeps 10 bits, which would leave too many rows to the host.
constexpr std::int8_t kTrueFloat32 = 0;

/// The arrays and the work on them, for as long as their context is current.
class Workshop {
 public:
  explicit Workshop(const Capacity& room)
      : room_(room),
        rows_(room.rows * room.width),
        gathered_(room.tile_rows * room.width),
        targets_(room.targets * room.width),
        biases_(std::max(room.targets, room.call_rows)),
        scores_(room.tile_rows * room.targets),
        other_scores_(room.sums ? room.targets * room.targets : 0),
        list_(room.call_rows),
        results_(room.call_rows * kMostLeaders),
        places_(room.call_rows * kMostLeaders),
        weights_(room.sums ? room.call_rows : 0),
        scale_(room.width),
        shift_(room.width) {
    void* pinned = nullptr;
    check(aclrtMallocHost(&pinned, room.call_rows * room.width * sizeof(float)), "pin host memory");
    staging_.reset(pinned);
  }

  float* staging() const { return static_cast<float*>(staging_.get()); }

  void store(std::size_t first, std::size_t count) const {
    rows_.write(staging(), count * room_.width, first * room_.width);
  }

  void set_targets(const float* values, const float* biases, std::size_t count) {
    targets_.write(values, count * room_.width);
    biases_.write(biases, count);
    target_count_ = count;
  }

  void rank(Selection rows, std::size_t depth, float* scores, std::int64_t* places) {
    if (rows.list != nullptr) list_.write(rows.list, rows.count);
    for (std::size_t first = 0; first < rows.count; first += room_.tile_rows) {
      const std::size_t count = std::min(room_.tile_rows, rows.count - first);
      float* tile = rows.list == nullptr ? rows_.from((rows.first + first) * room_.width)
                                         : gather(first, count, gathered_);
      score(tile, count, biases_.from(0), target_count_);
      stream_.run("find the best scores", aclnnTopkGetWorkspaceSize, aclnnTopk,
                  matrix(scores_.from(0), count, target_count_), static_cast<std::int64_t>(depth),
                  /*dim=*/1,
                  /*largest=*/false, /*sorted=*/true,
                  matrix(results_.from(first * depth), count, depth),
                  matrix(places_.from(first * depth), count, depth));
    }
    stream_.finish();
    results_.read(scores, rows.count * depth);
    places_.read(places, rows.count * depth);
  }

  void sum(const SumLists& lists, std::span<const SumTile> tiles, float* sums) {
    const std::size_t size = lists.rows.size();
    list_.write(lists.rows.data(), size);
    biases_.write(lists.biases, size);
    weights_.write(lists.weights, size);
    scale_.write(lists.scale, room_.width);
    shift_.write(lists.shift, room_.width);
    for (const SumTile& tile : tiles) {
      aim_at(tile.first_client, tile.clients);
      score(gather(tile.first_site, tile.sites, gathered_), tile.sites,
            biases_.from(tile.first_client), tile.clients);
      const Tensor one = matrix(scores_.from(0), tile.sites, tile.clients);
      const Tensor other = matrix(other_scores_.from(0), tile.sites, tile.clients);
      const std::int64_t across = 1;
      stream_.run("clamp", aclnnClampMinGetWorkspaceSize, aclnnClampMin, one, scalar(0), other);
      stream_.run("take roots", aclnnSqrtGetWorkspaceSize, aclnnSqrt, other, one);
      stream_.run("weigh", aclnnMulGetWorkspaceSize, aclnnMul, one,
                  vector(weights_.from(tile.first_client), tile.clients), other);
      stream_.run("add up rows", aclnnReduceSumGetWorkspaceSize, aclnnReduceSum, other,
                  IntArray(aclCreateIntArray(&across, 1)),
                  /*keepDims=*/false, ACL_FLOAT,
                  vector(results_.from(tile.first_site), tile.sites));
    }
    stream_.finish();
    results_.read(sums, size);
  }

 private:
  float* gather(std::size_t first, std::size_t count, const Array<float>& out) {
    stream_.run("gather rows", aclnnIndexSelectGetWorkspaceSize, aclnnIndexSelect,
                matrix(rows_.from(0), room_.rows, room_.width),
                /*dim=*/0, vector(list_.from(first), count),
                matrix(out.from(0), count, room_.width));
    return out.from(0);
  }

  /// Makes listed rows the targets.
  void aim_at(std::size_t first, std::size_t count) {
    const Tensor targets = matrix(gather(first, count, targets_), count, room_.width);
    const Tensor scaled = matrix(gathered_.from(0), count, room_.width);
    stream_.run("scale rows", aclnnMulGetWorkspaceSize, aclnnMul, targets,
                vector(scale_.from(0), room_.width), scaled);
    stream_.run("shift rows", aclnnAddGetWorkspaceSize, aclnnAdd, scaled,
                vector(shift_.from(0), room_.width), scalar(1), targets);
  }

  /// The bias is fused into the product only if both factors are 1, so the targets come scaled.
  void score(float* rows, std::size_t count, float* biases, std::size_t targets) {
    stream_.run("multiply", aclnnAddmmGetWorkspaceSize, aclnnAddmm, vector(biases, targets),
                matrix(rows, count, room_.width),
                matrix(targets_.from(0), targets, room_.width, /*transposed=*/true), scalar(1),
                scalar(1), matrix(scores_.from(0), count, targets), kTrueFloat32);
  }

  Capacity room_;
  Array<float> rows_;
  Array<float> gathered_;
  Array<float> targets_;
  Array<float> biases_;
  Array<float> scores_;
  Array<float> other_scores_;
  Array<std::int32_t> list_;
  Array<float> results_;
  Array<std::int64_t> places_;
  Array<float> weights_;
  Array<float> scale_;
  Array<float> shift_;
  Owned<void, aclrtFreeHost> staging_;
  std::size_t target_count_ = 0;
  Stream stream_;  // Last, so that it is idle before any array goes.
};

/// Makes its own context current for each call, and no longer.
class ContextEngine final : public Engine {
 public:
  ContextEngine(int npu, const Capacity& capacity)
      : context_(create_context(npu)), workshop_(std::make_unique<Workshop>(capacity)) {}
  ContextEngine(const ContextEngine&) = delete;
  ContextEngine& operator=(const ContextEngine&) = delete;

  ~ContextEngine() override {
    aclrtContext current = nullptr;
    const bool is_ours =
        aclrtGetCurrentContext(&current) != ACL_SUCCESS || current == context_.get();
    aclrtSetCurrentContext(context_.get());
    workshop_.reset();
    context_.reset();
    if (!is_ours) aclrtSetCurrentContext(current);
  }

  float* staging() override { return workshop_->staging(); }
  void store(std::size_t first, std::size_t count) override {
    inside([&] { workshop_->store(first, count); });
  }
  void set_targets(const float* values, const float* biases, std::size_t count) override {
    inside([&] { workshop_->set_targets(values, biases, count); });
  }
  void rank(Selection rows, std::size_t depth, float* scores, std::int64_t* places) override {
    inside([&] { workshop_->rank(rows, depth, scores, places); });
  }
  void sum(const SumLists& lists, std::span<const SumTile> tiles, float* sums) override {
    inside([&] { workshop_->sum(lists, tiles, sums); });
  }

 private:
  template <class Work>
  void inside(const Work& work) {
    const CallersContext callers;
    check(aclrtSetCurrentContext(context_.get()), "select its context");
    work();
  }

  Context context_;
  std::unique_ptr<Workshop> workshop_;
};

class RuntimeDriver final : public Driver {
 public:
  int npu_count() override {
    start_runtime();
    std::uint32_t count = 0;
    check(aclrtGetDeviceCount(&count), "list the devices");
    return static_cast<int>(count);
  }

  NpuInfo describe(int npu) override {
    const CallersContext callers;
    const Context context = create_context(npu);
    NpuInfo info{};
    check(aclrtGetMemInfo(ACL_HBM_MEM, &info.free_memory, &info.memory), "measure the memory");
    const char* name = aclrtGetSocName();
    info.name = name == nullptr ? "" : name;
    return info;
  }

  std::unique_ptr<Engine> open(int npu, const Capacity& capacity) override {
    const CallersContext callers;
    return std::make_unique<ContextEngine>(npu, capacity);
  }
};

}  // namespace
}  // namespace nucleate::ascend

extern "C" [[gnu::visibility("default")]] void* nucleate_open_driver(const char* version,
                                                                     std::size_t argument_bytes) {
  using namespace nucleate::ascend;
  static RuntimeDriver runtime;
  Driver* driver = &runtime;
  return std::strcmp(version, NUCLEATE_VERSION) == 0 && argument_bytes == sizeof(Capacity)
             ? driver
             : nullptr;
}
