// All that the library asks of the Ascend module, which alone links Huawei's libraries. Pointers
// are to the host's memory, every call is finished when it returns, and failures throw
// std::runtime_error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace nucleate::ascend {

/// Rows' widths, and places in the device's arrays, are multiples of this many values: 64 bytes.
inline constexpr std::size_t kPadding = 16;
inline constexpr std::size_t kMostLeaders = 16;

/// The sizes of an engine's arrays, which are all allocated when it opens.
struct Capacity {
  std::size_t width;  ///< Floats in a row.
  std::size_t rows;
  std::size_t targets;
  std::size_t
      tile_rows;  ///< For one product. A multiple of `kPadding`, and at least `targets` for `sum`.
  std::size_t call_rows;  ///< For one call of `store` or `rank`, and entries for one of `sum`.
  bool sums;              ///< Whether `sum` is used.
};

/// Stored rows from `first` on, or those in `list`.
struct Selection {
  std::size_t first;
  std::size_t count;
  const std::int32_t* list;
};

/// Runs of `SumLists` that start at multiples of `kPadding`, and hold at most `Capacity::targets`.
struct SumTile {
  std::size_t first_client;
  std::size_t clients;
  std::size_t first_site;  ///< Also where its sums go.
  std::size_t sites;
};

struct SumLists {
  std::span<const std::int32_t> rows;
  // By place in `rows`, for clients.
  const float* biases;
  const float* weights;
  // A client's row becomes a target as row * scale + shift.
  const float* scale;
  const float* shift;
};

/// One job's context, stream and memory on an NPU. A score is bias + row . target, in float32.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Pinned room for `call_rows` rows, which `store` then sends.
  virtual float* staging() = 0;
  virtual void store(std::size_t first, std::size_t count) = 0;
  virtual void set_targets(const float* values, const float* biases, std::size_t count) = 0;
  /// Each row's `depth` lowest scores, in rising order, and their targets.
  virtual void rank(Selection rows, std::size_t depth, float* scores, std::int64_t* places) = 0;
  /// For each site of each tile, the weighted sum of the roots of its clients' scores, none taken
  /// as negative. It replaces the targets.
  virtual void sum(const SumLists& lists, std::span<const SumTile> tiles, float* sums) = 0;
};

struct NpuInfo {
  std::string name;  ///< Such as Ascend910B3.
  std::size_t free_memory;
  std::size_t memory;
};

class Driver {
 public:
  virtual int npu_count() = 0;
  virtual NpuInfo describe(int npu) = 0;
  virtual std::unique_ptr<Engine> open(int npu, const Capacity& capacity) = 0;

 protected:
  ~Driver() = default;
};

}  // namespace nucleate::ascend
