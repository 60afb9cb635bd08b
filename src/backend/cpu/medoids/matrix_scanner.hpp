#pragma once

#include <vector>

#include "backend/cpu/medoids/pair_scanner.hpp"
#include "backend/sources/matrix_source.hpp"

namespace nucleate::cpu {

/// Reads stored costs along their memory, whatever the layout, and checks them as it goes.
class MatrixScanner final : public PairScanner {
 public:
  MatrixScanner(const MatrixSource& source, const CostKernels& kernels);

  const CostKernels& kernels() const override { return kernels_; }
  double unit() const override { return unit_; }
  std::size_t widest_block() const override { return kPlaceMask + 1; }
  std::size_t cycles(std::size_t pairs) const override { return pairs * (wide_ ? 3 : 2) * 3 / 4; }
  void arrange(std::span<Index> sites) const override;
  void aim(Indices clients, const float* limits) override;
  void scan(Indices block, Share share, std::size_t worker, LineReader& reader) override;

  /// Those that no scan has read for all clients.
  std::vector<Index> unread_sites() const;

 private:
  struct Job {
    Indices block;
    LineReader& reader;
  };

  // These take the clients from `begin` to `end` of those aimed at.
  void scan_client_lines(const Job& job, std::size_t begin, std::size_t end) const;
  void scan_site_lines(const Job& job, std::size_t begin, std::size_t end) const;
  template <class T>
  void scan_gathered(const Job& job, std::size_t begin, std::size_t end) const;

  const void* address(Index client, Index site) const;
  Lines lines_from(std::size_t position, const void* const* values) const;
  /// Checks the values of some lines, if their largest leading word raises a doubt.
  void check(std::uint32_t largest_word, const Lines& lines) const;

  const MatrixSource& source_;
  const CostKernels& kernels_;
  bool wide_;
  double unit_ = 1;
  std::uint32_t least_doubtful_word_;
  Indices clients_;
  bool has_all_clients_ = false;
  std::vector<float> limits_;  ///< In the order of `clients_`.
  std::vector<std::uint8_t> is_read_;
};

}  // namespace nucleate::cpu
