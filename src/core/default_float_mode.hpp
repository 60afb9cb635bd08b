#pragma once

#include <cfenv>

namespace nucleate {

/// Standard rounding and subnormals on this thread while it lives, and on threads started
/// meanwhile. Other libraries turn on flush-to-zero, which would change results.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

}  // namespace nucleate
