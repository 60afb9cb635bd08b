// What a fit has done so far, in a file that is replaced whole. A fit is deterministic, so whatever
// is not saved is computed again, and ends in the same bytes.
#pragma once

#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/typed_rows.hpp"
#include "core/weights.hpp"
#include "core/workers.hpp"

namespace nucleate {

/// Of a fit's rows and weights. It does not depend on how they are stored or shared out.
std::uint64_t fingerprint_of(MatrixView points, const Weights& weights, const Peers& peers,
                             Workers& workers);

/// One place in the file. It holds the latest step that was saved there.
class Checkpoint {
 public:
  /// None: nothing is saved or restored.
  Checkpoint() = default;
  /// Opens the file, or starts it. Rejects one from other data or settings; those are words of the
  /// form name=value. This is collective, and then rank 0 alone writes.
  Checkpoint(const std::string& path, const std::string& settings, std::uint64_t fingerprint,
             const Peers& peers);

  explicit operator bool() const { return file_ != nullptr; }
  /// A place inside this one. Saving here, or `clear`, empties it.
  Checkpoint within(std::string_view name) const;
  void clear() const;

  /// Fields are plain data, vectors of it, or matrices. The file is written now, unless that would
  /// take over a fifth of the fit's time.
  template <class... Fields>
  void save(std::string_view step, const Fields&... fields) const {
    if (!file_) return;
    std::string bytes;
    put(bytes, std::span(step));
    (put(bytes, fields), ...);
    store(std::move(bytes));
  }
  /// Writes the file if it is behind.
  void flush() const;

  /// Whether the file had that step here when it was opened. If so, sets the fields.
  template <class... Fields>
  bool restore(std::string_view step, Fields&... fields) const {
    std::string_view bytes = file_ ? stored() : "";
    if (bytes.empty()) return false;
    std::vector<char> name;
    take(bytes, name);
    if (!std::ranges::equal(name, step)) return false;
    (take(bytes, fields), ...);
    return true;
  }

 private:
  class File;

  template <class Item>
  static void put(std::string& bytes, const Item& item) {
    if constexpr (std::is_same_v<Item, Matrix>) {
      put(bytes, std::array{static_cast<std::size_t>(item.type()), item.rows(), item.cols()});
      append(bytes, item.data(), item.rows() * row_bytes_of(item));
    } else if constexpr (requires { item.subspan(0); } || requires { item.capacity(); }) {
      put(bytes, item.size());
      append(bytes, item.data(), std::span(item).size_bytes());
    } else {
      static_assert(std::is_trivially_copyable_v<Item>);
      append(bytes, &item, sizeof item);
    }
  }

  template <class Item>
  static void take(std::string_view& bytes, Item& item) {
    if constexpr (std::is_same_v<Item, Matrix>) {
      std::array<std::size_t, 3> shape{};
      take(bytes, shape);
      item = Matrix(static_cast<ElementType>(shape[0]), shape[1], shape[2]);
      extract(bytes, item.data(), item.rows() * row_bytes_of(item));
    } else if constexpr (requires { item.capacity(); }) {
      std::size_t size = 0;
      take(bytes, size);
      item.resize(size);
      extract(bytes, item.data(), std::span(item).size_bytes());
    } else {
      extract(bytes, &item, sizeof item);
    }
  }

  static void append(std::string& bytes, const void* from, std::size_t size);
  static void extract(std::string_view& bytes, void* to, std::size_t size);
  void store(std::string bytes) const;
  std::string_view stored() const;

  std::shared_ptr<File> file_;
  std::string place_;
};

/// The result of `run(index, its place)` with the lowest inertia; of equals, the first. After a
/// restart, only the best of the finished runs is called again, and finds its last step saved.
template <class Run>
auto best_of(std::size_t runs, const Checkpoint& checkpoint, const Run& run) {
  const Checkpoint ledger = checkpoint.within("runs");
  const auto place_of = [&](std::size_t index) { return checkpoint.within(std::to_string(index)); };
  std::size_t finished = 1;
  std::size_t leader = 0;
  ledger.restore("leader", finished, leader);
  auto best = run(leader, place_of(leader));
  for (ledger.save("leader", finished, leader); finished < runs;) {
    const std::size_t index = finished++;
    auto result = run(index, place_of(index));
    const bool leads = result.inertia < best.inertia;
    place_of(leads ? std::exchange(leader, index) : index).clear();
    if (leads) best = std::move(result);
    ledger.save("leader", finished, leader);
  }
  checkpoint.flush();
  return best;
}

}  // namespace nucleate
