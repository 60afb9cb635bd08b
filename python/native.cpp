#include "conversions.hpp"

NB_MODULE(_native, module) {
  using namespace nucleate;
  module.attr("__version__") = version();
  bind_devices(module);
  bind_kmeans(module);
  bind_medoids(module);
  bind_minibatch(module);
  bind_models(module);
  bind_scores(module);
  bind_subcluster(module);
}
