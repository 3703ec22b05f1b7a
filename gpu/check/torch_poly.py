"""Times PyTorch on tropical polynomials: torch_poly.py DEVICE VARIABLES,TERMS,POINTS ...

Prints the seconds for each shape, one a line. As for tropic, the terms are already on the device, and the
points and values are in ordinary host memory. PyTorch gets the best of several ways to do the job.
"""

import statistics
import sys
import time

import torch


def evaluate(coeffs, exponents, points, rows, pin):
    on_device = (points.pin_memory() if pin else points).to(coeffs.device, non_blocking=pin)
    values = torch.empty(len(points), dtype=points.dtype, device=coeffs.device)
    for x, out in zip(on_device.split(rows), values.split(rows)):
        torch.amax(torch.addmm(coeffs, x, exponents.T), dim=1, out=out)
    return values.cpu()  # waits for the device


def median_seconds(run):
    run()
    times = []
    while len(times) < 3 or sum(times) < 0.2:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def best_seconds(device, dim, terms, count):
    coeffs = torch.randn(terms, dtype=torch.float64, device=device)
    exponents = torch.randn(terms, dim, dtype=torch.float64, device=device)
    points = torch.randn(count, dim, dtype=torch.float64)
    # The smallest block of term values stays in a large card's cache; the largest needs the fewest launches.
    blocks = {min(count, max(1, (megabytes << 20) // (8 * terms))) for megabytes in (32, 256, 2048)}
    return min(
        median_seconds(lambda: evaluate(coeffs, exponents, points, rows, pin))
        for rows in blocks
        for pin in {False, device != "cpu"}
    )


for shape in sys.argv[2:]:
    print(best_seconds(sys.argv[1], *map(int, shape.split(","))), flush=True)
