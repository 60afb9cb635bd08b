// The ranks that share a fit. One process is the trivial case, in which nothing is sent. All but
// the accessors are collective: every rank must make the same calls in the same order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/exact_sum.hpp"
#include "core/magnitudes.hpp"
#include "nucleate/communicator.hpp"

namespace nucleate {

class Peers {
 public:
  Peers() = default;

  /// Calls `body`. If it throws on any rank, it throws on all, with that rank's message: the others
  /// hear of it at their next collective call. Calls may nest. `communicator` may be null.
  static void together(const Communicator* communicator, const std::function<void(Peers)>& body);

  /// The same ranks, with their rows numbered in turn.
  Peers holding(std::size_t own_rows) const;

  bool is_alone() const { return communicator_ == nullptr; }
  const Communicator* communicator() const { return communicator_; }
  std::size_t rank() const { return is_alone() ? 0 : communicator_->rank(); }
  std::size_t count() const { return is_alone() ? 1 : communicator_->size(); }
  std::size_t first_row() const { return first_row_; }
  std::size_t all_rows(std::size_t own_rows) const { return is_alone() ? own_rows : all_rows_; }
  bool owns(std::size_t row) const { return is_alone() || row - first_row_ < own_rows_; }

  /// Each rank's bytes.
  std::vector<std::string> gather(std::string_view own) const;

  /// Every rank's items, in turn.
  template <class Item>
  std::vector<Item> join(std::vector<Item> own) const {
    static_assert(std::is_trivially_copyable_v<Item>);
    if (is_alone()) return own;
    std::vector<Item> all;
    for (const std::string& part :
         gather({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(Item)})) {
      if (part.empty()) continue;
      all.resize(all.size() + part.size() / sizeof(Item));
      void* end = all.data() + all.size();
      std::memcpy(static_cast<char*>(end) - part.size(), part.data(), part.size());
    }
    return all;
  }

  /// By rank.
  template <class Item>
  std::vector<Item> one_each(const Item& own) const {
    return join(std::vector{own});
  }

  /// Fills in those of `count` items, of `width` bytes each, that other ranks own.
  void complete(void* items, std::size_t count, std::size_t width,
                const std::function<bool(std::size_t item)>& is_own) const;

  /// In no fixed order, so the result is the same bytes only if no sum rounds.
  void add_up(std::span<double> values) const;
  void add_up(std::span<ExactSum> sums) const;
  void add_up(std::span<std::uint64_t> counts) const;
  ExactSum sum(ExactSum own) const;
  std::size_t sum(std::size_t own) const;
  double largest(double own) const;
  bool any(bool own) const { return sum(own ? 1 : 0) > 0; }
  Magnitudes merged(Magnitudes own) const;

 private:
  explicit Peers(const Communicator* communicator) : communicator_(communicator) {}

  /// Every exchange starts with this, so a rank that has failed can join whichever comes next.
  /// Returns each rank's `size`, or throws if any has failed.
  std::vector<std::size_t> meet(std::size_t size) const;
  std::vector<std::size_t> exchange_headers(std::size_t header) const;
  [[noreturn]] void throw_failure(std::vector<std::size_t> headers, std::string_view own) const;

  const Communicator* communicator_ = nullptr;
  std::size_t first_row_ = 0;
  std::size_t own_rows_ = 0;
  std::size_t all_rows_ = 0;
};

}  // namespace nucleate
