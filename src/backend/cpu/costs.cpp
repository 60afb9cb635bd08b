#include "backend/cpu/costs.hpp"

#include <algorithm>
#include <vector>

#include "backend/cpu/kernels/box_kernels.hpp"
#include "core/arithmetic.hpp"

namespace nucleate::cpu {
namespace {

/// Beyond this, a tile of transposed rows leaves the nearest cache.
constexpr double kMaxLaneCols = 256;
constexpr double kMaxProductCols = 128;

}  // namespace

Costs::Costs(const Job& job, const Kernels& kernels, bool cohorts_fit)
    : rows_(static_cast<double>(job.points.rows())),
      cols_(static_cast<double>(job.points.cols())),
      centers_(job.n_clusters),
      words_(cols_ * static_cast<double>(size_of(job.center_type)) / sizeof(float)),
      lanes_(static_cast<double>(kernels.lanes)),
      repeats_(job.purpose == Purpose::fit),
      top_(job.top),
      has_codes_(kernels.code_sizes != nullptr && job.points.cols() <= kMaxEncodedCols),
      cohorts_fit_(cohorts_fit) {}

std::size_t Costs::pair() const { return static_cast<std::size_t>(words_ / 6 + 20); }

double Costs::slot(Method method) const {
  if (method == Method::product_lanes) return (9 * cols_ + 20) / lanes_;
  return method == Method::code_panels ? std::max(0.37 * cols_ + 9, 18.0) : 1.3 * words_ + 6;
}

double Costs::transposing() const {
  // A fit's rows lie scattered once bounds skip some.
  return words_ * (lanes_ >= 16 ? 0.5 : repeats_ ? 0.85 : 0.72);
}

double Costs::encoding() const { return 0.5 * cols_ + 0.1 * words_ + 70; }

std::size_t Costs::row(Method method, std::size_t centers) const {
  if (method == Method::pairs) {
    const auto even = static_cast<double>(round_up(centers, 2));
    return static_cast<std::size_t>(even * (words_ / 11 + 4) + words_ / 4 + 25);
  }
  if (method == Method::lanes) {
    const double each = words_ / 13 + 0.3 * words_ / cols_;
    return static_cast<std::size_t>(static_cast<double>(centers) * each + transposing() + 10);
  }
  if (method == Method::product_lanes) {
    const double each = slot(method) / kPanelWidth;
    return static_cast<std::size_t>(static_cast<double>(centers) * each + transposing() +
                                    0.3 * words_ + 12);
  }
  const auto panels = static_cast<double>(ceil_div(centers, kPanelWidth));
  return static_cast<std::size_t>(panels * slot(method) + 170);
}

Method Costs::for_assignment(bool allow_codes) const {
  const auto total = [&](Method method) {
    auto cycles = static_cast<double>(row(method, centers_));
    if (method == Method::lanes) return cycles * std::max(rows_, 16.0);
    if (method == Method::pairs) return (cycles + (top_ > 1 ? 170 : 0)) * rows_;
    // Over a fit, bounds spare most centres. With few rows to each, though, it ends too soon.
    const bool brief = rows_ < 8 * static_cast<double>(centers_);
    if (method == Method::product_lanes) {
      if (favours_cohorts()) cycles *= std::min((brief ? 0.6 : 0.3) + cols_ / 200, 1.0);
      return cycles * std::max(rows_, 32.0) + (3 * static_cast<double>(centers_) + 256) * cols_;
    }
    if (repeats_ && centers_ > 2 * kPanelWidth) cycles = (brief ? 0.7 : 0.3) * cycles + 300;
    double packing = words_ / 2;
    if (method == Method::code_panels) {
      packing = encoding() + cols_ / 2;
      cycles += encoding() / (repeats_ ? 8 : 1) + static_cast<double>(pair()) / 2;
      // Each rank that is asked for lets more centres through so coarse a screen.
      if (top_ > 1) cycles += static_cast<double>(top_ * pair()) / 2 + 60;
    }
    return cycles * rows_ + packing * static_cast<double>(centers_) + 5000;
  };
  std::vector methods{Method::pairs, Method::float_panels};
  if (top_ == 1 && cols_ <= kMaxLaneCols) methods.push_back(Method::lanes);
  if (top_ == 1 && cols_ <= kMaxProductCols && centers_ <= kMaxProductCenters) {
    methods.push_back(Method::product_lanes);
  }
  if (has_codes_ && allow_codes) methods.push_back(Method::code_panels);
  return std::ranges::min(methods, {}, total);
}

Method Costs::for_seeding() const {
  const auto cost = [&](Method method) {
    return slot(method) * (method == Method::code_panels ? 1.3 : 1);
  };
  std::vector methods{Method::float_panels};
  if (cols_ <= kMaxProductCols) methods.push_back(Method::product_lanes);
  if (has_codes_) methods.push_back(Method::code_panels);
  return std::ranges::min(methods, {}, cost);
}

Method Costs::for_all_distances(std::size_t centers) const {
  const double by_pairs = static_cast<double>(round_up(centers, 2)) * (words_ / 12 + 12);
  const double by_panels = static_cast<double>(round_up(centers, kPanelWidth)) * (words_ / 12 + 3);
  return by_pairs < by_panels && centers < 2 * kPanelWidth ? Method::pairs : Method::float_panels;
}

bool Costs::favours_measuring_all(Method screen) const {
  const auto centers = static_cast<double>(centers_);
  const double exact = cols_ / 2 + 35;
  const auto screened = static_cast<double>(row(screen, centers_));
  return centers_ <= kMaxCountedCenters &&
         centers * (exact + 0.4 * centers) <= screened + static_cast<double>(top_) * (exact + 85);
}

bool Costs::favours_cohorts() const {
  return repeats_ && cohorts_fit_ && centers_ >= 48 &&
         static_cast<double>(centers_) * (cols_ + 4) >= 1400;
}

bool Costs::favours_tree(std::size_t threads) const {
  if (cols_ > kMaxTreeCols) return false;
  // By columns, the centres at which building one pays within a single pass, with AVX-512.
  constexpr double kBreakEven[kMaxTreeCols] = {100, 200, 320, 700, 1300, 2400, 5000, 10000};
  // With fewer rows, its leaves are too wide to rule out many centres, however many there are.
  constexpr double kLeastRows[kMaxTreeCols] = {500, 1200, 2500, 7500, 18e3, 35e3, 65e3, 100e3};
  const std::size_t at = static_cast<std::size_t>(cols_) - 1;
  const auto centers = static_cast<double>(centers_);
  const double surplus = centers / kBreakEven[at] * 16 / lanes_;
  // In a query, each thread builds trees of its own.
  if (!repeats_) return surplus >= 1 && rows_ >= kLeastRows[at] * static_cast<double>(threads);
  if (cols_ <= 2) return rows_ >= 100;
  if (centers_ > kMaxProductCenters) return surplus >= 0.8 && rows_ >= kLeastRows[at];
  // Where clusters have few rows, every leaf meets many of them.
  return rows_ >= std::max(100 * centers, 20'000.0) && surplus >= (cols_ == 3   ? 0
                                                                   : cols_ == 4 ? 0.25
                                                                                : 2);
}

bool Costs::measuring_beats(Method method, std::size_t seeds, std::size_t earlier_seeds) const {
  // Products are cheap, but each row that a seed takes is measured as well, and singly.
  if (method == Method::product_lanes) return earlier_seeds < 3;
  const double reading = method == Method::code_panels ? words_ / 2 : 0;  // More than the codes.
  return static_cast<double>(seeds) * (cols_ / 3 + 12) + reading < slot(method) + 70;
}

bool Costs::loses_to_floats(Method method, const Tally& tally) const {
  const double saved = slot(Method::float_panels) - slot(method);
  return static_cast<double>(tally.doubts * (2 * pair() + 50)) >
         static_cast<double>(tally.slots) * saved;
}

}  // namespace nucleate::cpu
