// Shows that ThreadSanitizer, as scripts/sanitize sets it up, sees into OpenMP's loops: with an argument the
// loop has a race, which must be reported, and without one it has none.
#include <array>

int main(int count, char** /*arguments*/) {
  std::array<int, 2> cells = {};
  for (int turn = 0; turn < 100; ++turn) {
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; ++i) ++cells[count > 1 ? 0 : (i + turn) % 2];
  }
  return cells[0] > 0 ? 0 : 1;
}
