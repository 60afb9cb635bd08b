#include "backend/cpu/costs.hpp"

#include <algorithm>
#include <vector>

#include "core/arithmetic.hpp"

namespace nucleate::cpu {
namespace {

/// Beyond this, a tile of transposed rows leaves the nearest cache.
constexpr double kMaxLaneCols = 256;

}  // namespace

Costs::Costs(const Job& job, const Kernels& kernels)
    : rows_(static_cast<double>(job.points.rows())),
      cols_(static_cast<double>(job.points.cols())),
      centers_(job.n_clusters),
      words_(cols_ * static_cast<double>(size_of(job.center_type)) / sizeof(float)),
      repeats_(job.purpose == Purpose::fit),
      has_codes_(kernels.code_sizes != nullptr && job.points.cols() <= kMaxEncodedCols) {}

std::size_t Costs::pair() const { return static_cast<std::size_t>(words_ / 6 + 20); }

double Costs::slot(Method method) const {
  return method == Method::code_panels ? 0.37 * cols_ + 9 : 1.3 * words_ + 6;
}

double Costs::encoding() const { return 0.5 * cols_ + 0.1 * words_ + 70; }

std::size_t Costs::row(Method method, std::size_t centers) const {
  if (method == Method::pairs) return centers * pair();
  if (method == Method::lanes) {
    const double each = words_ / 13 + 0.3 * words_ / cols_;
    return static_cast<std::size_t>(static_cast<double>(centers) * each + words_ / 2 + 10);
  }
  const auto panels = static_cast<double>(ceil_div(centers, kPanelWidth));
  return static_cast<std::size_t>(panels * slot(method) + 170);
}

Method Costs::for_assignment(bool allow_codes) const {
  const auto total = [&](Method method) {
    auto cycles = static_cast<double>(row(method, centers_));
    if (method == Method::lanes) return cycles * std::max(rows_, 16.0);
    if (method == Method::pairs) return cycles * rows_;
    // Over a fit, bounds per group spare most panels, and rows are encoded once.
    // With few rows to a centre, though, the fit ends too soon for that.
    const bool brief = rows_ < 8 * static_cast<double>(centers_);
    if (repeats_ && centers_ > 2 * kPanelWidth) cycles = (brief ? 0.7 : 0.3) * cycles + 300;
    double packing = words_ / 2;
    if (method == Method::code_panels) {
      packing = encoding() + cols_ / 2;
      cycles += encoding() / (repeats_ ? 8 : 1) + static_cast<double>(pair()) / 2;
    }
    return cycles * rows_ + packing * static_cast<double>(centers_) + 5000;
  };
  std::vector methods{Method::pairs, Method::float_panels};
  if (cols_ <= kMaxLaneCols) methods.push_back(Method::lanes);
  if (has_codes_ && allow_codes) methods.push_back(Method::code_panels);
  return std::ranges::min(methods, {}, total);
}

Method Costs::for_seeding() const {
  const bool pays = slot(Method::code_panels) * 1.3 < slot(Method::float_panels);
  return has_codes_ && pays ? Method::code_panels : Method::float_panels;
}

bool Costs::measuring_beats(Method method, std::size_t seeds) const {
  const double reading = method == Method::code_panels ? words_ / 2 : 0;  // More than the codes.
  return static_cast<double>(seeds) * (cols_ / 3 + 12) + reading < slot(method) + 70;
}

bool Costs::codes_lose(const Tally& tally) const {
  const double saved = slot(Method::float_panels) - slot(Method::code_panels);
  return static_cast<double>(tally.doubts * (2 * pair() + 50)) >
         static_cast<double>(tally.slots) * saved;
}

}  // namespace nucleate::cpu
