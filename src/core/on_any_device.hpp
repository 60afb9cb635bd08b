// For the arithmetic that GPU kernels share with the host, so that both round alike.
#pragma once

#ifdef __CUDACC__
#define NUCLEATE_ANY_DEVICE __host__ __device__
#define NUCLEATE_UNROLL
// Puts the loads of several turns of a loop in flight together.
#define NUCLEATE_OVERLAP_LOADS _Pragma("unroll 8")
#else
#define NUCLEATE_ANY_DEVICE
#define NUCLEATE_OVERLAP_LOADS
// Arrays of accumulators stay in registers only if every loop over them is unrolled early.
#define NUCLEATE_UNROLL _Pragma("GCC unroll 16")
#endif
