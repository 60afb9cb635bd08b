#pragma once

#include <immintrin.h>
#include <simde/x86/avx512/dpbusd.h>

#define _mm512_dpbusd_epi32 simde_mm512_dpbusd_epi32  // NOLINT(bugprone-reserved-identifier)
#include "backend/cpu/kernels/sets/avx512_vnni.hpp"
