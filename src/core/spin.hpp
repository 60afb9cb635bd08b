#pragma once

#include <thread>

namespace nucleate {

/// For waits of microseconds. It yields now and then, in case the other thread has no core.
template <class Ready>
void spin_until(const Ready& ready) {
  for (unsigned tries = 1; !ready(); ++tries) {
#ifdef __SSE2__
    __builtin_ia32_pause();
#endif
    if (tries % 64 == 0) std::this_thread::yield();
  }
}

}  // namespace nucleate
