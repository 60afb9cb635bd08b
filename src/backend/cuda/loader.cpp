#include "backend/cuda/loader.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <stdexcept>

#include "core/errors.hpp"
#include "nucleate/execution.hpp"

namespace nucleate::cuda {
namespace {

struct Loaded {
  Driver* driver;
  std::vector<CardInfo> cards;
  pid_t process;
};

Loaded load() {
  // The install puts it on the run path. It is never closed.
  void* module = dlopen("libnucleate_cuda.so", RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) {
    throw std::runtime_error(concat("the CUDA module did not load (", dlerror(),
                                    "); it is built only where nvcc is found, and needs cuBLASLt"));
  }
  auto* open = reinterpret_cast<OpenDriver*>(dlsym(module, kOpenDriverName));
  Driver* driver = open == nullptr ? nullptr : open(std::string(version()).c_str(), sizeof(Kernel));
  if (driver == nullptr) throw std::runtime_error("the CUDA module is from another version");
  Loaded loaded{driver, {}, getpid()};
  for (int card = 0, count = driver->card_count(); card < count; ++card) {
    loaded.cards.push_back(driver->describe(card));
  }
  return loaded;
}

const Loaded& loaded() {
  static const Loaded kLoaded = load();
  if (kLoaded.process != getpid()) {
    throw std::runtime_error("CUDA was in use before this process was forked; start it with spawn");
  }
  return kLoaded;
}

}  // namespace

Driver& driver() { return *loaded().driver; }

const std::vector<CardInfo>& cards() { return loaded().cards; }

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
