// Finds the module, and the cards that it can use.
#pragma once

#include <vector>

#include "backend/cuda/driver.hpp"

namespace nucleate::cuda {

inline constexpr int kLeastCapability = 80;

/// Loads the module on first use. Throws std::runtime_error with the reason if that fails.
Driver& driver();

/// Every card, usable or not.
const std::vector<CardInfo>& cards();

/// Throws std::runtime_error with the reason if the card cannot be used.
void check_card(int card);

}  // namespace nucleate::cuda
