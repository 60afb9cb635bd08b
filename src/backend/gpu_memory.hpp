// Arrays that users keep on a GPU, for the steps that cannot work on them there.
#pragma once

#include <cstddef>
#include <memory>

#include "backend/device.hpp"
#include "nucleate/execution.hpp"

namespace nucleate {

/// The last owner frees it.
std::shared_ptr<void> allocate_on_gpu(int gpu, std::size_t bytes);
/// Between that GPU and the host, either way.
void copy_with_gpu(int gpu, void* to, const void* from, std::size_t bytes);

/// The rows where they are if that will do, and else a copy on the host.
class OnHost {
 public:
  explicit OnHost(MatrixView points) : OnHost(points, !points.gpu()) {}
  /// It will also do if `device` can read them.
  OnHost(MatrixView points, const Device& device) : OnHost(points, device.can_read(points)) {}
  OnHost(const OnHost&) = delete;
  OnHost& operator=(const OnHost&) = delete;

  operator MatrixView() const { return view_; }  // NOLINT(google-explicit-constructor)

 private:
  OnHost(MatrixView points, bool stays);

  Matrix copy_;
  MatrixView view_;
};

/// `execution`, with "auto" or "cuda" replaced by the GPU that the points are on, if any. For calls
/// that then copy them to the host.
Execution following(MatrixView points, Execution execution);

/// For algorithms that read the rows on the host. Their passes still run on the points' GPU.
template <class Result, class Options>
Result call_with_host_copy(Result (*call)(MatrixView, const Options&), MatrixView points,
                           Options options) {
  options.execution = following(points, options.execution);
  return call(OnHost(points), options);
}

}  // namespace nucleate
