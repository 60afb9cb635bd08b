#pragma once

#include <string_view>
#include <vector>

#include "backend/cpu/kernels/kernels.hpp"

namespace nucleate::cpu {

/// The kernels that were built and that this processor can run, fastest first.
const std::vector<const Kernels*>& usable_kernels();

/// No name means the fastest. Throws std::runtime_error, listing the usable sets, if `name` is not
/// among them.
const Kernels& kernels_named(std::string_view name);

}  // namespace nucleate::cpu
