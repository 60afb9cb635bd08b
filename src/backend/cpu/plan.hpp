// How a job will run: its methods, and which caches fit its memory. No choice changes a result.
#pragma once

#include <cstddef>
#include <optional>

#include "backend/cpu/costs.hpp"
#include "backend/cpu/workspace.hpp"

namespace nucleate::cpu {

/// Choices that tests make in place of the plan, to reach every path with small inputs.
struct Overrides {
  std::optional<Method> method = {};  ///< Also kept when the codes turn out too coarse.
  std::optional<std::size_t> max_groups = {};
  std::optional<bool> cache_codes = {};
  std::optional<bool> use_cohorts = {};
  std::optional<bool> keep_history = {};
  std::optional<bool> share_sums = {};
  /// The size of the lowest nodes of a tree, which is then used if the columns allow; 0 for none.
  std::optional<std::size_t> node_rows = {};
  /// For a query by panels, which then uses them whether or not they pay.
  std::optional<std::size_t> hubs = {};
};

struct Plan {
  Method method = Method::pairs;
  Method fallback = Method::pairs;  ///< For when the codes turn out too coarse.
  Method seeding_method = Method::float_panels;
  CodeSizes code_sizes{};
  WorkspaceShape workspace{};
  std::size_t hubs = 0;  ///< For a query, if they turn out to pay.
  bool forces_hubs = false;
  std::size_t threads = 1;

  /// The most rows in one `BoxTree`, which then replaces the method and the caches; 0 for none.
  std::size_t tree_rows = 0;
  std::size_t node_rows = 0;

  bool keep_margins = false;
  bool measures_all = false;  ///< For ranks: no screen, but every reference distance.
  bool use_cohorts = false;
  bool cache_codes = false;
  std::size_t group_count = 0;  ///< 0 if no bounds are kept per group.
  std::size_t panels_per_group = 1;
  bool keep_history = false;  ///< Of the centres, for drift in a straight line.
  bool share_sums = true;     ///< Or else each thread has a copy.

  std::size_t group_stride() const;
};

/// `sum_bytes` is the size of a fit's cluster sums. Rejects a budget that cannot be kept.
Plan make_plan(const Job& job, const Kernels& kernels, std::size_t sum_bytes, std::size_t threads,
               const Overrides& overrides);

}  // namespace nucleate::cpu
