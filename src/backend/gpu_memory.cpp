#include "backend/gpu_memory.hpp"

#include "backend/cuda/card.hpp"
#include "backend/cuda/loader.hpp"
#include "backend/cuda/resident.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"

namespace nucleate {

std::shared_ptr<void> allocate_on_gpu(int gpu, std::size_t bytes) {
  cuda::check_card(gpu);
  return cuda::allocate(gpu, bytes);
}

void copy_with_gpu(int gpu, void* to, const void* from, std::size_t bytes) {
  cuda::check_card(gpu);
  const auto queue = cuda::driver().open(gpu);
  queue->copy(to, from, bytes);
  queue->finish();
}

Execution following(MatrixView points, Execution execution) {
  if (points.gpu() && (execution.device == "auto" || execution.device == "cuda")) {
    execution.device = "cuda:" + std::to_string(*points.gpu());
  }
  return execution;
}

OnHost::OnHost(MatrixView points, bool stays) : view_(points) {
  if (stays || points.rows() == 0) return;
  check_shape(points, kPointsName);
  const int gpu = *points.gpu();
  const std::size_t row_bytes = row_bytes_of(points);
  std::shared_ptr<void> packed;
  if (points.stride() != points.cols()) {
    packed = allocate_on_gpu(gpu, points.rows() * row_bytes);
    const auto queue = cuda::driver().open(gpu);
    queue->launch(cuda::gather_of(points, {}, packed.get()), points.rows());
    queue->finish();
  }
  view_ = copy_ = Matrix(points.type(), points.rows(), points.cols());
  copy_with_gpu(gpu, copy_.data(), packed ? packed.get() : points.data(),
                points.rows() * row_bytes);
}

}  // namespace nucleate
