#pragma once

#include "backend/session.hpp"

namespace nucleate {

/// A session on the rows of all the job's peers, over one for this rank's own. Each operation is
/// collective. Rows go by their numbers among all; labels and outputs by row are this rank's.
std::unique_ptr<Session> open_spread_session(const Job& job, std::string_view name,
                                             Workers& workers);

}  // namespace nucleate
