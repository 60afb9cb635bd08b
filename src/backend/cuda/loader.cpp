#include "backend/cuda/loader.hpp"

#include <stdexcept>

#include "backend/modules.hpp"
#include "core/errors.hpp"

namespace nucleate::cuda {

Driver& driver() {
  static const Module& module = *new Module(
      "cuda", sizeof(Kernel), "it is built only where nvcc is found, and needs cuBLASLt");
  return module.driver<Driver>();
}

const std::vector<CardInfo>& cards() {
  Driver& loaded = driver();
  static const auto& described = *new std::vector<CardInfo>([&] {
    std::vector<CardInfo> all(loaded.card_count());
    for (int card = 0; card < std::ssize(all); ++card) all[card] = loaded.describe(card);
    return all;
  }());
  return described;
}

void check_card(int card) try {
  if (card >= std::ssize(cards()))
    throw std::runtime_error(concat("CUDA sees ", cards().size(), " devices"));
  if (const CardInfo& info = cards()[card]; info.capability < kLeastCapability) {
    throw std::runtime_error(
        concat(info.name, " is sm_", info.capability, ", and sm_", kLeastCapability, " is needed"));
  }
} catch (const std::runtime_error& error) {
  throw std::runtime_error(concat("device 'cuda:", card, "' is not available: ", error.what()));
}

}  // namespace nucleate::cuda
