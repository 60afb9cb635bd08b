#include "conversions.hpp"

NB_MODULE(_native, module) {
  using namespace nucleate;
  module.attr("__version__") = version();
  module.def("instruction_sets", instruction_sets,
             "The instruction sets that this processor can run, fastest first.");
  bind_kmeans(module);
  bind_medoids(module);
  bind_subcluster(module);
}
