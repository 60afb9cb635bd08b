// A fit's runs, each from its start to its labels.
#pragma once

#include "backend/session.hpp"
#include "checkpoint/checkpoint.hpp"
#include "nucleate/kmeans.hpp"

namespace nucleate {

/// What the runs cannot do without, apart from the session's own memory.
std::size_t bytes_beside_session(const Job& job, const KMeansOptions& options);

/// The run with the lowest loss. Without a session for the job, it opens one if it needs one.
KMeansResult best_of_restarts(const Job& job, const KMeansOptions& options, Session* session,
                              Workers& workers, const Checkpoint& checkpoint = {});

/// The labels, sizes and loss of all rows, by one pass with the result's centres.
void label_rows(Job job, std::string_view device, Workers& workers, KMeansResult& result);

}  // namespace nucleate
