// Exact costs on the host: the definition that every back end's results follow.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace nucleate {

/// Of a client, a site or a medoid's slot.
using Index = std::uint32_t;
using Indices = std::span<const Index>;

/// One of the runs of `width` that the indices fall into. The last may be shorter.
inline Indices block_of(Indices indices, std::size_t block, std::size_t width) {
  return indices.subspan(block * width, std::min(width, indices.size() - block * width));
}

/// Whether each follows the one before.
inline bool is_run(Indices indices) {
  Index gaps = 0;  // No early exit, so that it vectorises.
  for (std::size_t i = 1; i < indices.size(); ++i) gaps |= indices[i] - indices[i - 1] - 1;
  return gaps == 0;
}

/// Pairs of a client and a site. A list of one stands for as many copies as the other list is long.
class Pairs {
 public:
  Pairs(Indices clients, Indices sites)
      : clients_(clients.data()),
        sites_(sites.data()),
        client_step_(clients.size() == 1 ? 0 : 1),
        site_step_(sites.size() == 1 ? 0 : 1),
        size_(clients.size() == 1 ? sites.size() : clients.size()) {}

  std::size_t size() const { return size_; }
  bool has_one_client() const { return client_step_ == 0; }
  Index client(std::size_t i) const { return clients_[i * client_step_]; }
  Index site(std::size_t i) const { return sites_[i * site_step_]; }

 private:
  const Index* clients_;
  const Index* sites_;
  std::size_t client_step_;
  std::size_t site_step_;
  std::size_t size_;
};

/// Any thread may call these. A cost that is out of range is rejected when it is read.
class CostSource {
 public:
  CostSource(std::size_t clients, std::size_t sites) : clients_(clients), sites_(sites) {}
  virtual ~CostSource() = default;

  std::size_t clients() const { return clients_; }
  std::size_t sites() const { return sites_; }

  /// The values whose order defines "nearest": the costs, or where `ranks_are_squares`, their
  /// squares, of which two can have the same rounded root.
  virtual void ranks(Pairs pairs, double* out) const = 0;
  virtual bool ranks_are_squares() const { return false; }
  double cost_of(double rank) const { return ranks_are_squares() ? __builtin_sqrt(rank) : rank; }

  void costs(Pairs pairs, double* out) const {
    ranks(pairs, out);
    if (!ranks_are_squares()) return;
    for (std::size_t i = 0; i < pairs.size(); ++i) out[i] = __builtin_sqrt(out[i]);
  }

  double cost(Index client, Index site) const {
    double value = 0;
    costs({{&client, 1}, {&site, 1}}, &value);
    return value;
  }

  /// Every client's costs from all the sites, client by client. Best for some dozens of each.
  virtual void all_costs(Indices clients, Indices sites, double* out) const {
    for (std::size_t i = 0; i < clients.size(); ++i) {
      costs({clients.subspan(i, 1), sites}, out + i * sites.size());
    }
  }

  /// True only if a client and a site can change places.
  virtual bool is_symmetric() const { return false; }
  /// True only if the two cost every client the same.
  virtual bool are_twins(Index /*site*/, Index /*other*/) const { return false; }
  /// The same for twins.
  virtual std::size_t hash(Index /*site*/) const { return 0; }
  /// Whether one site's costs lie together in memory, and not one client's.
  virtual bool lies_by_site() const { return false; }
  /// Roughly, for one cost.
  virtual std::size_t cycles() const = 0;

 private:
  std::size_t clients_;
  std::size_t sites_;
};

}  // namespace nucleate
