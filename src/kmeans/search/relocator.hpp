// Moves the least useful centres to where the error is: each dissolves its own cluster, and takes
// one side of another's best cut. No move of single rows can do that. The idea is that of LBG-U and
// breathing k-means (Fritzke, 1997 and 2020).
#pragma once

#include "core/labels.hpp"
#include "core/random.hpp"
#include "kmeans/search/partition.hpp"

namespace nucleate::search {

struct Relocation {
  std::size_t most;
  /// A centre moves if its cut's gain times this exceeds the cost of dissolving its cluster. Both
  /// are as of now, and later sweeps improve on both.
  double optimism;
  /// From 0 to 1: how far chance reorders the candidates.
  double chance = 0;
  /// Their costs need no sweep to be true.
  bool only_merges = false;
};

/// The shares of all the weight that a cluster should keep between. Centres then also move to where
/// clusters are too large, since no later assignment could make up for too few of them.
struct Shares {
  double least = 0;
  double most = 1;

  bool are_free() const { return least == 0 && most >= 1; }
};

class Relocator {
 public:
  struct Cut {
    double gain = 0;
    Random random = Random(0);
    std::uint32_t changed_at = 0;  ///< The cluster's, when it was found.
  };

  Relocator(Partition& partition, Shares shares)
      : partition_(partition), shares_(shares), cuts_(partition.clusters()) {}

  /// Every row must have been swept since it joined. Returns how many centres moved.
  std::size_t relocate(const Relocation& plan, Random random);
  /// All that it remembers from one call to the next.
  std::vector<Cut>& cuts() { return cuts_; }

 private:
  struct Removal {
    double cost;
    std::uint32_t cluster;
    std::int32_t heir;      ///< The rival of most of its rows, or else of some.
    bool is_merge = false;  ///< Then the heir takes them all.
  };
  struct Move {
    Removal removal;
    std::uint32_t cut;
    std::vector<bool> is_beyond;
  };

  RowList members(std::size_t cluster) const { return members_[cluster]; }
  /// The charge for a cluster of this weight.
  double fine(double weight) const;
  /// How the fines would change.
  double fines_of_removal(std::size_t cluster, std::vector<double>& arrivals) const;
  double fines_of_cut(std::size_t cluster) const;
  std::vector<Removal> removals() const;
  void consider_merges(std::vector<Removal>& removals, bool only_merges) const;
  /// Finds the cuts that may gain over `least`, and returns their clusters.
  std::vector<std::uint32_t> find_cuts(double least, Random random);
  std::vector<Move> choose(const Relocation& plan, Random random);
  std::vector<Move> make_moves(const Relocation& plan, Random random);
  void carry_out(const std::vector<Move>& moves);

  Partition& partition_;
  Shares shares_;
  double weight_ = 0;
  double fine_per_weight_ = 0;
  Clusters<std::uint32_t> members_;
  std::vector<Cut> cuts_;
};

}  // namespace nucleate::search
