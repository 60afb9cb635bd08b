// The operators, in the forms that the module may use. Where Huawei promises no rounding or order
// of ties, these take an unkind one.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "tensors.hpp"

using namespace npu_stand_in;

namespace {

/// Towards zero, with subnormals flushed, and only the leading `bits` of the mantissa.
float chopped(double value, int bits = 23) {
  const auto kept =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) >> (52 - bits) << (52 - bits));
  return std::abs(kept) < 0x1p-126 ? 0 : static_cast<float>(kept);
}

/// Mode 0 keeps float32, 1 and 3 are HF32, and 2 is float16.
float in_cube_mode(float value, int mode) {
  if (mode == 2 && std::abs(value) > 65504) return value * INFINITY;
  return mode == 2 && std::abs(value) < 0x1p-14F ? 0 : chopped(value, mode == 0 ? 23 : 10);
}

template <class Function>
Operation elementwise(const char* name, aclTensor self, const aclTensor* other, aclTensor out,
                      Function function) {
  std::vector inputs{self};
  if (other != nullptr) inputs.push_back(*other);
  const aclTensor second = inputs.back();
  const bool is_valid =
      self.type == ACL_FLOAT && out.is(ACL_FLOAT, self.rows, self.cols) &&
      (second.is(ACL_FLOAT, self.cols) || second.is(ACL_FLOAT, self.rows, self.cols));
  return {name, is_valid, inputs, {out}, [=] {
            for (std::size_t i = 0; i < self.rows; ++i) {
              for (std::size_t j = 0; j < self.cols; ++j)
                out.at(i, j) = function(self.at(i, j), second.at(i, j));
            }
          }};
}

}  // namespace

aclnnStatus aclnnAddmmGetWorkspaceSize(const aclTensor* bias, const aclTensor* a,
                                       const aclTensor* b, const aclScalar* beta,
                                       const aclScalar* alpha, aclTensor* out,
                                       std::int8_t cube_mode, std::uint64_t* bytes,
                                       aclOpExecutor** executor) {
  // Only this form fuses the bias, and reads both matrices in place.
  const bool is_fused =
      alpha->value == 1 && beta->value == 1 && bias->is(ACL_FLOAT, b->cols) && a->col_stride == 1;
  const bool is_valid = is_fused && a->is(ACL_FLOAT, out->rows, b->rows) &&
                        b->is(ACL_FLOAT, a->cols, out->cols) &&
                        out->is(ACL_FLOAT, a->rows, b->cols) && cube_mode >= 0 && cube_mode <= 3;
  const auto work = [bias = *bias, a = *a, b = *b, out = *out, cube_mode] {
    const auto rounded = [&](float value) {
      return cube_mode == 0 ? value : in_cube_mode(value, cube_mode);
    };
    for (std::size_t i = 0; i < out.rows; ++i) {
      for (std::size_t j = 0; j < out.cols; ++j) out.at(i, j) = bias.at(0, j);
      for (std::size_t l = 0; l < a.cols; ++l) {
        const double x = rounded(a.at(i, l));
        for (std::size_t j = 0; x != 0 && j < out.cols; ++j)
          out.at(i, j) = chopped(out.at(i, j) + x * rounded(b.at(l, j)));
      }
      for (std::size_t j = 0; cube_mode == 2 && j < out.cols; ++j)
        out.at(i, j) = rounded(out.at(i, j));
    }
  };
  return plan({"Addmm", is_valid, {*bias, *a, *b}, {*out}, work}, bytes, executor);
}

aclnnStatus aclnnTopkGetWorkspaceSize(const aclTensor* self, std::int64_t k, std::int64_t dim,
                                      bool largest, bool sorted, aclTensor* values,
                                      aclTensor* indices, std::uint64_t* bytes,
                                      aclOpExecutor** executor) {
  const auto count = static_cast<std::size_t>(k);
  const bool is_valid = self->type == ACL_FLOAT && dim == 1 && !largest && sorted &&
                        count <= self->cols && values->is(ACL_FLOAT, self->rows, count) &&
                        indices->is(ACL_INT64, self->rows, count);
  const auto work = [self = *self, values = *values, indices = *indices, k] {
    std::vector<std::int64_t> order(self.cols);
    for (std::size_t i = 0; i < self.rows; ++i) {
      std::ranges::iota(order, 0);
      std::partial_sort(order.begin(), order.begin() + k, order.end(), [&](auto p, auto q) {
        return std::pair(self.at(i, p), q) < std::pair(self.at(i, q), p);
      });
      for (std::size_t j = 0; j < values.cols; ++j)
        values.at(i, j) = self.at(i, indices.at<std::int64_t>(i, j) = order[j]);
    }
  };
  return plan({"Topk", is_valid, {*self}, {*values, *indices}, work}, bytes, executor);
}

aclnnStatus aclnnIndexSelectGetWorkspaceSize(const aclTensor* self, std::int64_t dim,
                                             const aclTensor* index, aclTensor* out,
                                             std::uint64_t* bytes, aclOpExecutor** executor) {
  const bool is_valid = self->type == ACL_FLOAT && dim == 0 && index->is(ACL_INT32, out->rows) &&
                        out->is(ACL_FLOAT, index->cols, self->cols);
  const auto work = [self = *self, index = *index, out = *out] {
    for (std::size_t i = 0; i < out.rows; ++i) {
      const auto row = static_cast<std::size_t>(index.at<std::int32_t>(0, i));
      if (row >= self.rows) misuse("an index is out of range");
      for (std::size_t j = 0; row < self.rows && j < out.cols; ++j) out.at(i, j) = self.at(row, j);
    }
  };
  return plan({"IndexSelect", is_valid, {*self, *index}, {*out}, work}, bytes, executor);
}

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                     const aclScalar* alpha, aclTensor* out, std::uint64_t* bytes,
                                     aclOpExecutor** executor) {
  const auto add = [factor = alpha->value](float a, float b) { return a + factor * b; };
  return plan(elementwise("Add", *self, other, *out, add), bytes, executor);
}

aclnnStatus aclnnMulGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                     std::uint64_t* bytes, aclOpExecutor** executor) {
  return plan(elementwise("Mul", *self, other, *out, std::multiplies{}), bytes, executor);
}

aclnnStatus aclnnClampMinGetWorkspaceSize(const aclTensor* self, const aclScalar* least,
                                          aclTensor* out, std::uint64_t* bytes,
                                          aclOpExecutor** executor) {
  const auto clamp = [floor = least->value](float a, float) { return std::max(a, floor); };
  return plan(elementwise("ClampMin", *self, nullptr, *out, clamp), bytes, executor);
}

aclnnStatus aclnnSqrtGetWorkspaceSize(const aclTensor* self, aclTensor* out, std::uint64_t* bytes,
                                      aclOpExecutor** executor) {
  const auto root = [](float a, float) { return std::sqrt(a) * (1 + 0x1p-14F); };
  return plan(elementwise("Sqrt", *self, nullptr, *out, root), bytes, executor);
}

aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor* self, const aclIntArray* dims,
                                           bool keep_dims, aclDataType type, aclTensor* out,
                                           std::uint64_t* bytes, aclOpExecutor** executor) {
  const bool is_valid = self->type == ACL_FLOAT && self->rank == 2 &&
                        dims->values == std::vector<std::int64_t>{1} && !keep_dims &&
                        out->is(type, self->rows);
  const auto work = [self = *self, out = *out] {
    for (std::size_t i = 0; i < self.rows; ++i)
      out.at(0, i) = std::accumulate(&self.at(i, 0), &self.at(i, 0) + self.cols, 0.0F);
  };
  return plan({"ReduceSum", is_valid, {*self}, {*out}, work}, bytes, executor);
}

#define STAND_IN_LAUNCH(name)                                                            \
  aclnnStatus aclnn##name(void* workspace, std::uint64_t bytes, aclOpExecutor* executor, \
                          aclrtStream stream) {                                          \
    return launch(#name, workspace, bytes, executor, stream);                            \
  }

STAND_IN_LAUNCH(Addmm)
STAND_IN_LAUNCH(Topk)
STAND_IN_LAUNCH(IndexSelect)
STAND_IN_LAUNCH(Add)
STAND_IN_LAUNCH(Mul)
STAND_IN_LAUNCH(ClampMin)
STAND_IN_LAUNCH(Sqrt)
STAND_IN_LAUNCH(ReduceSum)
