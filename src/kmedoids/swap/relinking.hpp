// Path relinking (Resende and Werneck, 2004), by compound steps. Where two solutions differ, the
// difference falls into regions that share no client. Each step takes one region from the other
// solution, or two that together keep the number of sites; the path stops when no step pays.
#pragma once

#include <vector>

#include "kmedoids/swap/solution.hpp"

namespace nucleate {

/// Sites that cost no more than those of `from`. Those that stay keep their slots.
std::vector<Index> relink(const Solution& from, const Solution& towards, std::size_t clients);

}  // namespace nucleate
