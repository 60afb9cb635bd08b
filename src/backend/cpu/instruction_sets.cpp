#include "backend/cpu/instruction_sets.hpp"

#ifdef NUCLEATE_HAS_AVX_VNNI
#include <cpuid.h>
#endif
#if defined(NUCLEATE_HAS_NEON_DOT) && defined(__linux__)
#include <sys/auxv.h>
#endif

#include <stdexcept>
#include <string>

#include "core/errors.hpp"
#include "nucleate/execution.hpp"

namespace nucleate {
namespace cpu {

// clang-format off
namespace baseline { extern const Kernels kKernels; }
namespace avx2 { extern const Kernels kKernels; }
namespace avx_vnni { extern const Kernels kKernels; }
namespace avx512_vnni { extern const Kernels kKernels; }
namespace neon_dot { extern const Kernels kKernels; }
// clang-format on

namespace {

std::vector<const Kernels*> detect() {
  std::vector<const Kernels*> usable;
#ifdef NUCLEATE_HAS_AVX2
  // These builtins also check that the operating system saves the registers.
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
#ifdef NUCLEATE_HAS_AVX512_VNNI
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
      usable.push_back(&avx512_vnni::kKernels);
    }
#endif
#ifdef NUCLEATE_HAS_AVX_VNNI
    // Clang's builtin does not know this one.
    unsigned eax = 0;
    unsigned unused = 0;
    __get_cpuid_count(7, 1, &eax, &unused, &unused, &unused);
    constexpr unsigned kAvxVnni = 1U << 4;
    if ((eax & kAvxVnni) != 0) usable.push_back(&avx_vnni::kKernels);
#endif
    usable.push_back(&avx2::kKernels);
  }
#endif
#if defined(NUCLEATE_HAS_NEON_DOT) && defined(__linux__)
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0) usable.push_back(&neon_dot::kKernels);
#elif defined(NUCLEATE_HAS_NEON_DOT) && defined(__ARM_FEATURE_DOTPROD)
  usable.push_back(&neon_dot::kKernels);
#endif
  usable.push_back(&baseline::kKernels);
  return usable;
}

}  // namespace

const std::vector<const Kernels*>& usable_kernels() {
  // Never destroyed: another thread may be in a call while the process exits.
  static const auto& usable = *new std::vector<const Kernels*>(detect());
  return usable;
}

const Kernels& kernels_named(std::string_view name) {
  if (name.empty()) return *usable_kernels().front();
  std::string names;
  for (const Kernels* kernels : usable_kernels()) {
    if (kernels->name == name) return *kernels;
    names += concat(names.empty() ? "" : ", ", kernels->name);
  }
  throw std::runtime_error(
      concat("the instruction set '", name, "' is not available here; these are: ", names));
}

}  // namespace cpu

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const cpu::Kernels* kernels : cpu::usable_kernels()) names.emplace_back(kernels->name);
  return names;
}

}  // namespace nucleate
