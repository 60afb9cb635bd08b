#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

namespace nucleate::io {

/// Throws what went wrong in the last system call.
[[noreturn]] inline void throw_system_error(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

/// Owns an open file.
class Descriptor {
 public:
  /// Takes the result of `open`, and throws `what` if that failed.
  Descriptor(int number, const std::string& what) : number_(number) {
    if (number < 0) throw_system_error(what);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int get() const { return number_; }

 private:
  int number_;
};

}  // namespace nucleate::io
