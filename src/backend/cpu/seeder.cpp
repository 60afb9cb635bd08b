#include "backend/cpu/seeder.hpp"

#include "backend/cpu/panels.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::cpu {

template <class T>
Seeder<T>::Seeder(RowStore<T>& store)
    : store_(store), distances_(store.job(), store.workers()), method_(store.plan().seeding_method) {}

template <class T>
void Seeder<T>::add_seeds(MatrixView seeds) {
  score(seeds, nullptr, 0);
  distances_.rescale();
}

template <class T>
std::vector<std::uint64_t> Seeder<T>::gains(MatrixView candidates) {
  // The padding keeps the workers' counters off each other's cache lines.
  const std::size_t stride = candidates.rows() + 2 * kCacheLine / sizeof(std::uint64_t);
  std::vector<std::uint64_t> gains(stride * store_.workers().count());
  score(candidates, gains.data(), stride);
  for (std::size_t i = stride; i < gains.size(); ++i) gains[i % stride] += gains[i];
  gains.resize(candidates.rows());
  return gains;
}

template <class T>
void Seeder<T>::score(MatrixView centers, std::uint64_t* gains, std::size_t gains_stride) {
  Panels<T> panels(store_, centers.rows());
  const double* weights = store_.job().weights.data();
  const auto score_block = [&](Range rows, const Scan<T>& scan) {
    return store_.screens().score_seeds(
        scan, {.distances = distances_.data() + rows.begin,
               .weights = weights == nullptr ? nullptr : weights + rows.begin,
               .mass_scale = distances_.scale(),
               .gains = gains == nullptr ? nullptr : gains + rows.worker * gains_stride});
  };
  const Tally tally = store_.scan(method_, panels.pack(method_, row_of<T>(centers, 0)), score_block);
  if (method_ == Method::code_panels && store_.costs().codes_lose(tally)) {
    method_ = Method::float_panels;
  }
}

template class Seeder<float>;
template class Seeder<double>;

}  // namespace nucleate::cpu
