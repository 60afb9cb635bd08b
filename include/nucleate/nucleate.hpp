// The whole public interface. Bad input throws std::invalid_argument; a missing or failing device
// throws std::runtime_error. No function prints, aborts or changes its input.
#pragma once

#include "nucleate/assign.hpp"
#include "nucleate/communicator.hpp"
#include "nucleate/devices.hpp"
#include "nucleate/execution.hpp"
#include "nucleate/kmeans.hpp"
#include "nucleate/kmedoids.hpp"
#include "nucleate/matrix.hpp"
#include "nucleate/minibatch.hpp"
#include "nucleate/model.hpp"
#include "nucleate/p_median.hpp"
#include "nucleate/rows.hpp"
#include "nucleate/scores.hpp"
#include "nucleate/subcluster.hpp"
