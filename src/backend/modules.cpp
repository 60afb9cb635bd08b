#include "backend/modules.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <stdexcept>

#include "core/errors.hpp"
#include "nucleate/execution.hpp"

namespace nucleate {

Module::Module(const std::string& name, std::size_t argument_bytes, const char* needs)
    : process_(getpid()) {
  const std::string file = "libnucleate_" + name + ".so";
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw std::runtime_error(concat("its module did not load (", dlerror(), "); ", needs));
  auto* open = reinterpret_cast<OpenDriver*>(dlsym(library, "nucleate_open_driver"));
  driver_ = open == nullptr ? nullptr : open(std::string(version()).c_str(), argument_bytes);
  if (driver_ == nullptr) throw std::runtime_error(file + " is from another version");
}

void Module::check_process() const {
  if (process_ == getpid()) return;
  throw std::runtime_error("it was in use before this process was forked; start it with spawn");
}

}  // namespace nucleate
