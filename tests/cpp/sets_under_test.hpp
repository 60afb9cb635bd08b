#pragma once

#include <array>
#include <cstdlib>
#include <ostream>
#include <string>
#include <vector>

#include "backend/cpu/instruction_sets.hpp"

namespace nucleate {
// clang-format off
namespace cpu::emulated_avx_vnni { extern const Kernels kKernels; }
namespace cpu::emulated_avx512_vnni { extern const Kernels kKernels; }
// clang-format on

struct InstructionSet {
  std::string name;
  const cpu::Kernels* kernels;  ///< Null for another device.
  std::string device = {};
};

/// The device in the manner that this seed tries it.
inline std::string trial_of(const InstructionSet& set, std::uint64_t seed) {
  return set.device + std::array{"/tiled", "/streamed", "", "/tiled"}[seed % 4];
}

inline void PrintTo(const InstructionSet& set, std::ostream* out) { *out << set.name; }

inline std::vector<InstructionSet> sets_under_test() {
  std::vector<InstructionSet> sets;
  for (const cpu::Kernels* kernels : cpu::usable_kernels())
    sets.push_back({kernels->name, kernels});
#ifdef NUCLEATE_HAS_EMULATED_SETS
  if (sets.size() > 1) {  // The emulation itself needs AVX2.
    sets.push_back({"emulated_avx_vnni", &cpu::emulated_avx_vnni::kKernels});
    sets.push_back({"emulated_avx512_vnni", &cpu::emulated_avx512_vnni::kKernels});
  }
#endif
#ifdef NUCLEATE_HAS_CUDA_STAND_IN
  sets.push_back({"cuda_stand_in", nullptr, "cuda:0"});
#endif
  sets.push_back({"ascend_stand_in", nullptr, "ascend:0"});
  return sets;
}

/// Set NUCLEATE_TEST_PROBLEMS for a longer search.
inline std::uint64_t problem_count() {
  const char* text = std::getenv("NUCLEATE_TEST_PROBLEMS");
  return text == nullptr ? 120 : std::strtoull(text, nullptr, 10);
}

}  // namespace nucleate
