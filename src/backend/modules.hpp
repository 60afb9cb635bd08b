// The optional modules, which alone link vendors' libraries. Failures throw std::runtime_error.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <string>

namespace nucleate {

/// A module exports one of these as `nucleate_open_driver`. It gives null if it was built for
/// another version, or with another size of the arguments that it shares with the library.
using OpenDriver = void*(const char* version, std::size_t argument_bytes);

class Module {
 public:
  /// Loads libnucleate_NAME.so from the run path, for good. `needs` ends the message if that fails.
  Module(const std::string& name, std::size_t argument_bytes, const char* needs);

  /// No vendor's runtime survives a fork, so this refuses a child.
  template <class Driver>
  Driver& driver() const {
    check_process();
    return *static_cast<Driver*>(driver_);
  }

 private:
  void check_process() const;

  void* driver_;
  pid_t process_;
};

}  // namespace nucleate
