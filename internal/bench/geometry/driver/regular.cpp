// Prints the least time, in seconds, that CGAL takes for the regular triangulation of a max-plus polynomial.
// The argument is the number of variables, 2 or 3. Each line of input is 1, the exponents and the coefficient.
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Regular_triangulation_2.h>
#include <CGAL/Regular_triangulation_3.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <vector>

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;

template <class Triangulation, class Point> double fastest(const std::vector<Point> &points) {
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int round = 0; round < 9; round++) {
    auto start = std::chrono::steady_clock::now();
    Triangulation triangulation(points.begin(), points.end());
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count();
}

int main(int, char **argv) {
  bool plane = argv[1][0] == '2';
  std::vector<Kernel::Weighted_point_2> flat;
  std::vector<Kernel::Weighted_point_3> solid;
  for (double one, x, y, z = 0, c; std::cin >> one >> x >> y && (plane || std::cin >> z) && std::cin >> c;) {
    double weight = c + x * x + y * y + z * z; // CGAL lifts a point to its square minus its weight
    flat.emplace_back(Kernel::Point_2(x, y), weight);
    solid.emplace_back(Kernel::Point_3(x, y, z), weight);
  }
  std::cout << (plane ? fastest<CGAL::Regular_triangulation_2<Kernel>>(flat)
                      : fastest<CGAL::Regular_triangulation_3<Kernel>>(solid));
}
