"""Prints the best of three times that MiniSom takes to train on the digits, and the errors of its map."""
import sys
import time

import numpy as np
from minisom import MiniSom

pixels = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)[:, :-1] / 16
times = []
for _ in range(3):
    som = MiniSom(20, 20, pixels.shape[1], sigma=3, learning_rate=0.5, random_seed=1)
    som.random_weights_init(pixels)
    start = time.perf_counter()
    som.train(pixels, 20 * len(pixels), random_order=True)
    times.append(time.perf_counter() - start)
print(min(times), som.quantization_error(pixels), som.topographic_error(pixels))
