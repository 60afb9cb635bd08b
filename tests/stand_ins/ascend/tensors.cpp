#include "tensors.hpp"

#include <set>
#include <string_view>

using namespace npu_stand_in;

struct aclOpExecutor {
  Operation operation;
  std::uint64_t workspace_bytes;
  bool is_repeatable = false;
};

namespace {

std::set<aclOpExecutor*> executors;

template <class Object>
Object* create(Object object, bool is_valid = true) {
  const Call call;
  if (call.status(false) != ACL_SUCCESS) return nullptr;
  if (!is_valid) {
    misuse("the descriptor is not valid");
    return nullptr;
  }
  ++counts.live_objects;
  return new Object(std::move(object));
}

template <class Object>
aclnnStatus destroy(const Object* object) {
  const Call call;
  delete object;
  --counts.live_objects;
  return ACL_SUCCESS;
}

Operation retire(aclOpExecutor* executor) {
  Operation operation = std::move(executor->operation);
  executors.erase(executor);
  delete executor;
  --counts.live_objects;
  return operation;
}

bool overlap(const aclTensor& a, const aclTensor& b) {
  const auto* x = static_cast<const char*>(a.data);
  const auto* y = static_cast<const char*>(b.data);
  return x < y + b.bytes() && y < x + a.bytes();
}

}  // namespace

int npu_stand_in::plan(Operation operation, std::uint64_t* bytes, aclOpExecutor** executor) {
  const Call call;
  if (const int status = call.status()) return status;
  if (!operation.is_valid) return misuse("the shapes, types or options are not supported");
  for (const aclTensor& input : operation.inputs) {
    if (!memory.holds(input.data, input.bytes())) return misuse("an input is not on the device");
    for (const aclTensor& output : operation.outputs) {
      if (!memory.holds(output.data, output.bytes()) || output.col_stride != 1 ||
          overlap(input, output)) {
        return misuse("an output is not on the device, not dense, or overlaps an input");
      }
    }
  }
  // Some need none, and the others more as their outputs grow.
  *bytes = operation.inputs.size() == 2 ? 0 : 64 + operation.outputs.front().bytes() / 16;
  executors.insert(*executor = new aclOpExecutor{std::move(operation), *bytes});
  ++counts.live_objects;
  return ACL_SUCCESS;
}

int npu_stand_in::launch(const char* name, void* workspace, std::uint64_t bytes,
                         aclOpExecutor* executor, aclrtStream stream) {
  const Call call;
  if (!executors.contains(executor) || executor->operation.name != std::string_view(name)) {
    return misuse("the executor has been launched already, or is another operator's");
  }
  const bool has_workspace = bytes == executor->workspace_bytes &&
                             (bytes == 0 ? workspace == nullptr : memory.holds(workspace, bytes));
  const Operation operation = retire(executor);
  if (!has_workspace) return misuse("the workspace is not what was asked for");
  if (const int status = call.status()) return status;
  ++counts.operators;
  for (const aclTensor& output : operation.outputs) counts.operand_bytes += output.bytes();
  for (const aclTensor& input : operation.inputs) {
    const bool is_table = name == std::string_view("IndexSelect") && input.rank == 2;
    counts.operand_bytes += (is_table ? operation.outputs.front() : input).bytes();
  }
  return enqueue(stream, [=] {
    if (bytes > 0) std::memset(workspace, 0xa5, bytes);
    operation.work();
  });
}

aclTensor* aclCreateTensor(const std::int64_t* view, std::uint64_t rank, aclDataType type,
                           const std::int64_t* strides, std::int64_t offset, aclFormat format,
                           const std::int64_t* stored, std::uint64_t stored_rank, void* data) {
  const auto size = [](std::int64_t value) { return static_cast<std::size_t>(value); };
  const aclTensor tensor{type,
                         rank,
                         rank == 2 ? size(view[0]) : 1,
                         size(view[rank - 1]),
                         size(strides[0]),
                         size(strides[rank - 1]),
                         data};
  const bool is_dense = tensor.col_stride == 1 && (rank == 1 || tensor.row_stride == tensor.cols);
  const bool is_transposed =
      rank == 2 && tensor.row_stride == 1 && tensor.col_stride == tensor.rows;
  const bool is_stored =
      stored_rank == rank &&
      size(rank == 2 ? stored[0] * stored[1] : stored[0]) == tensor.rows * tensor.cols;
  return create(tensor, rank <= 2 && tensor.bytes() > 0 && (is_dense || is_transposed) &&
                            is_stored && offset == 0 && format == ACL_FORMAT_ND &&
                            reinterpret_cast<std::uintptr_t>(data) % 64 == 0);
}

aclScalar* aclCreateScalar(void* value, aclDataType type) {
  return create(aclScalar{*static_cast<float*>(value)}, type == ACL_FLOAT);
}

aclIntArray* aclCreateIntArray(const std::int64_t* values, std::uint64_t size) {
  return create(aclIntArray{{values, values + size}});
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroy(tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return destroy(scalar); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return destroy(array); }

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  const Call call;
  if (!executors.contains(executor)) return misuse("there is no such executor");
  executor->is_repeatable = true;
  return ACL_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  const Call call;
  if (!executors.contains(executor) || !executor->is_repeatable)
    return misuse("only a repeatable executor may be destroyed");
  retire(executor);
  return ACL_SUCCESS;
}
