#include "core/peers.hpp"
#include "link.hpp"

NB_MODULE(_native, module) {
  using namespace nucleate;
  module.attr("__version__") = version();
  module.def("tell_ranks",
             [](const nb::object& link, const std::string& message, bool is_bad_input) {
               const Link ranks(link);
               const nb::gil_scoped_release released;
               try {
                 Peers::together(&ranks, [&](Peers) {
                   if (is_bad_input) reject(message);
                   throw std::runtime_error(message);
                 });
               } catch (const std::exception&) {
                 return;  // The caller raises its own.
               }
             });
  bind_points(module);
  bind_devices(module);
  bind_kmeans(module);
  bind_medoids(module);
  bind_minibatch(module);
  bind_models(module);
  bind_scores(module);
  bind_subcluster(module);
}
