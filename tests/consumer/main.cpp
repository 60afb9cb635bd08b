#include <cstdio>
#include <nucleate/nucleate.hpp>
#include <vector>

int main() {
  const std::vector<float> values{0, 0, 0, 2, 9, 9, 9, 11};
  const nucleate::MatrixView points(values.data(), 4, 2);
  const auto result = nucleate::kmeans(points, {.n_clusters = 2});
  std::printf("inertia %g\n", result.inertia);
  return result.inertia == 4 && nucleate::predict(points, result.centers) == result.labels ? 0 : 1;
}
