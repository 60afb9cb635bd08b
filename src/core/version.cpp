#include "nucleate/execution.hpp"

namespace nucleate {

std::string_view version() { return NUCLEATE_VERSION; }

}  // namespace nucleate
