#include "kernels/jacobi/jacobi.hpp"

namespace gpubench::jacobi {

void sweep_on_host(const Pass& pass) {
  double squares = 0;
  for (int y = pass.begin; y < pass.end; ++y) {
    const float* const row = pass.in + y * pass.pitch;
    for (int x = 1; x < pass.columns - 1; ++x) {
      const float mean = mean_of(row[x + 1], row[x - 1], row[x + pass.pitch], row[x - pass.pitch]);
      const double change = mean - row[x];
      squares += change * change;
      store(pass, y, x, mean);
    }
  }
  *pass.squares += squares;
}

}  // namespace gpubench::jacobi
