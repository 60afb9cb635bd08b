// The plain implementation of the seam: every distance by the definition, nothing skipped. It is
// the standard that the other back ends are tested against. It ignores `max_memory`.
#pragma once

#include <memory>

#include "backend/session.hpp"

namespace nucleate::reference {

std::unique_ptr<Session> open_session(const Job& job, Workers& workers);

}  // namespace nucleate::reference
