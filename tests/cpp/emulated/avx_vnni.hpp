#pragma once

#include <immintrin.h>
#include <simde/x86/avx512/dpbusd.h>

#undef _mm256_dpbusd_avx_epi32
#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32  // NOLINT(bugprone-reserved-identifier)
#include "backend/cpu/kernels/sets/avx_vnni.hpp"
