// libnucleate_cuda: the `Driver` over the CUDA runtime. nvcc compiles this file for users; the
// tests also compile it for the host, over a stand-in for NVIDIA's headers.

#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "backend/cuda/driver.hpp"
#include "backend/cuda/module/center_kernels.hpp"
#include "backend/cuda/module/cost_kernels.hpp"
#include "backend/cuda/module/direct_kernels.hpp"
#include "backend/cuda/module/nominate_kernel.hpp"
#include "backend/cuda/module/product.hpp"
#include "backend/cuda/module/row_kernels.hpp"
#include "backend/cuda/module/settle_kernels.hpp"

namespace nucleate::cuda {
namespace {

/// An item's threads leave together, so a warp that shuffles is always whole.
template <class Arguments>
__global__ void __launch_bounds__(kBlock) run_items(const Arguments arguments, std::size_t items) {
  const std::size_t thread = std::size_t{blockIdx.x} * kBlock + threadIdx.x;
  const std::size_t item = thread / Arguments::kThreads;
  if (item < items) run(arguments, item, static_cast<unsigned>(thread % Arguments::kThreads));
}

/// What is too slow to make for each call. It is never freed: the runtime may be gone by then.
class Pools {
 public:
  cublasLtHandle_t blas(int card) {
    const std::scoped_lock lock(mutex_);
    cublasLtHandle_t& handle = handles_[card];
    cublasLtHandle_t created = handle;
    if (created == nullptr) check(cublasLtCreate(&created), "start");
    return handle = created;
  }

  void* borrow_staging() {
    const std::scoped_lock lock(mutex_);
    void* block = nullptr;
    if (idle_.empty()) {
      idle_.reserve(++blocks_);
      check(cudaHostAlloc(&block, kStagingBytes, cudaHostAllocPortable), "pin host memory");
      return block;
    }
    block = idle_.back();
    idle_.pop_back();
    return block;
  }

  void give_back(void* block) {
    const std::scoped_lock lock(mutex_);
    if (block != nullptr) idle_.push_back(block);
  }

 private:
  std::mutex mutex_;
  std::map<int, cublasLtHandle_t> handles_;
  std::vector<void*> idle_;
  std::size_t blocks_ = 0;
};

class StreamQueue final : public Queue {
 public:
  StreamQueue(int card, Pools& pools)
      : card_(card), pools_(pools), main_(create()), aside_(create()) {}
  StreamQueue(const StreamQueue&) = delete;
  StreamQueue& operator=(const StreamQueue&) = delete;

  ~StreamQueue() override {
    cudaStreamSynchronize(aside_.get());
    cudaStreamSynchronize(main_.get());
    for (void* block : staging_) pools_.give_back(block);
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    copy_on(main_, to, from, bytes);
  }
  void copy_aside(void* to, const void* from, std::size_t bytes) override {
    copy_on(aside_, to, from, bytes);
  }
  void finish() override { check(cudaStreamSynchronize(main_.get()), "finish its work"); }
  void finish_aside() override { check(cudaStreamSynchronize(aside_.get()), "finish a copy"); }

  void fill(void* to, int byte, std::size_t bytes) override {
    const OnCard scope(card_);
    if (bytes > 0) check(cudaMemsetAsync(to, byte, bytes, main_.get()), "clear memory");
  }

  void launch(const Kernel& kernel, std::size_t items) override {
    const OnCard scope(card_);
    if (items > 0) std::visit([&](const auto& arguments) { start(arguments, items); }, kernel);
  }

  void multiply(const std::int8_t* targets, std::size_t target_count, const std::int8_t* rows,
                std::size_t row_count, std::size_t depth, std::int32_t* out) override {
    const OnCard scope(card_);
    product_.run(pools_.blas(card_), targets, target_count, rows, row_count, depth, out,
                 main_.get());
  }

  std::byte* staging(std::size_t slot) override {
    const OnCard scope(card_);
    if (staging_.at(slot) == nullptr) staging_[slot] = pools_.borrow_staging();
    return static_cast<std::byte*>(staging_[slot]);
  }

 private:
  using Stream = Owned<cudaStream_t, cudaStreamDestroy>;

  /// A blocking stream: its work waits for what came before in the legacy default stream.
  Stream create() const {
    const OnCard scope(card_);
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream), "create a stream");
    return Stream(stream);
  }

  void copy_on(const Stream& stream, void* to, const void* from, std::size_t bytes) const {
    const OnCard scope(card_);
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream.get()), "copy");
  }

  template <class Arguments>
  void start(const Arguments& arguments, std::size_t items) {
    const std::size_t blocks = ceil_div(items * Arguments::kThreads, kBlock);
    if (blocks > INT32_MAX) check(cudaErrorInvalidConfiguration, "launch a kernel");
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(blocks));
    config.blockDim = dim3(kBlock);
    config.stream = main_.get();
    check(cudaLaunchKernelEx(&config, run_items<Arguments>, arguments, items), "launch a kernel");
  }

  int card_;
  Pools& pools_;
  Stream main_;
  Stream aside_;
  Product product_;
  std::array<void*, 3> staging_{};
};

class RuntimeDriver final : public Driver {
 public:
  int card_count() override {
    int count = 0;
    check(cudaGetDeviceCount(&count), "list the devices");
    return count;
  }

  CardInfo describe(int card) override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, card), "describe the device");
    return {properties.name, 10 * properties.major + properties.minor, properties.totalGlobalMem};
  }

  std::size_t free_memory(int card) override {
    const OnCard scope(card);
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measure the free memory");
    return free;
  }

  void* allocate(int card, std::size_t bytes) override {
    const OnCard scope(card);
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), ("allocate " + std::to_string(bytes) + " bytes").c_str());
    return memory;
  }

  void release(int card, void* memory) noexcept override {
    try {
      const OnCard scope(card);
      cudaDeviceSynchronize();  // The call that caused an error has reported it, or will.
      cudaFree(memory);
    } catch (const std::exception&) {
      cudaFree(memory);
    }
  }

  std::unique_ptr<Queue> open(int card) override {
    return std::make_unique<StreamQueue>(card, pools_);
  }

 private:
  Pools pools_;
};

}  // namespace
}  // namespace nucleate::cuda

extern "C" [[gnu::visibility("default")]] void* nucleate_open_driver(const char* version,
                                                                     std::size_t argument_bytes) {
  using namespace nucleate::cuda;
  static Driver* const driver = new RuntimeDriver;
  return std::strcmp(version, NUCLEATE_VERSION) == 0 && argument_bytes == sizeof(Kernel) ? driver
                                                                                         : nullptr;
}
