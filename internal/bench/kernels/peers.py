"""Times the peers that are installed: peers.py WORK FOLDER CASES prints their seconds for each case, as JSON.

A peer may offer several ways to do a job, such as block sizes. Each is checked against tropic's result, and the
fastest counts. Peers work on the first rows only, and their time is scaled to all of them.
"""

import glob
import importlib.util
import json
import sys
import time
from functools import partial


def numpy_products(a, b):
    def by_rows(depth):
        c, sums = np.full((len(a), b.shape[1]), np.inf, a.dtype), np.empty((depth, b.shape[1]), a.dtype)
        for k in range(0, len(b), depth):
            block = b[k : k + depth]
            for row, out in zip(a[:, k : k + depth, None], c):
                np.minimum(out, np.add(row, block, out=sums[: len(block)]).min(axis=0), out=out)
        return c

    def by_updates():
        c = np.full((len(a), b.shape[1]), np.inf, a.dtype)
        sums = np.empty_like(c)
        for column, row in zip(a.T[:, :, None], b):
            np.minimum(c, np.add(column, row, out=sums), out=c)
        return c

    return [by_updates] + [partial(by_rows, depth) for depth in (32, 128, 256)]


def torch_products(a, b):
    import torch

    a, b = torch.from_numpy(a), torch.from_numpy(b)

    def blocked(rows, depth):
        c = torch.full((len(a), b.shape[1]), torch.inf, dtype=a.dtype)
        sums = torch.empty((rows, depth, b.shape[1]), dtype=a.dtype)
        for k in range(0, len(b), depth):
            block = b[k : k + depth]
            for left, out in zip(a[:, k : k + depth, None].split(rows), c.split(rows)):
                torch.minimum(out, torch.add(left, block, out=sums[: len(left), : len(block)]).amin(1), out=out)
        return c.numpy()

    return [partial(blocked, *block) for block in ((2, 32), (4, 32), (16, 32), (4, 256))]


def graphblas_products(a, b):
    import graphblas as gb

    left, right, flipped = (gb.Matrix.from_dense(np.ascontiguousarray(m)) for m in (a, b, b.T))
    return [lambda m=m: left.mxm(m, gb.semiring.min_plus).new().to_dense() for m in (right, flipped.T)]


def numpy_polynomials(points, terms):
    """The last column of terms holds the coefficients, so that one matrix product gives every term's value."""
    flipped = np.ascontiguousarray(terms.T)

    def blocked(rows, terms_down):
        best, padded = np.empty(len(points)), np.ones((rows, terms.shape[1]))
        room = np.empty(rows * len(terms))
        for i in range(0, len(points), rows):
            x = padded[: len(points) - i]
            x[:, :-1] = points[i : i + rows]
            values = room[: len(x) * len(terms)]
            if terms_down:
                np.matmul(terms, x.T, out=values.reshape(-1, len(x))).max(axis=0, out=best[i : i + rows])
            else:
                np.matmul(x, flipped, out=values.reshape(len(x), -1)).max(axis=1, out=best[i : i + rows])
        return best[:, None]

    return [partial(blocked, rows, down) for rows in (8, 32, 64, 256, 1024, 4096) for down in (False, True)]


def onnxruntime_forward(points, *layers):
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    nodes, weights, value = [], [], "x"
    for i, layer in enumerate(layers):
        weights.append(numpy_helper.from_array(np.ascontiguousarray(layer[:, :-1].T), f"w{i}"))
        weights.append(numpy_helper.from_array(np.ascontiguousarray(layer[:, -1]), f"b{i}"))
        nodes.append(helper.make_node("Gemm", [value, f"w{i}", f"b{i}"], [value := f"z{i}"]))
        if i < len(layers) - 1:
            nodes.append(helper.make_node("Relu", [value], [value := f"h{i}"]))
    ends = [[helper.make_tensor_value_info(name, TensorProto.DOUBLE, [None, None])] for name in ("x", value)]
    graph = helper.make_graph(nodes, "network", *ends, weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])

    def batched(rows):
        return np.concatenate([session.run(None, {"x": points[i : i + rows]})[0] for i in range(0, len(points), rows)])

    return [partial(batched, rows) for rows in (256, 1024, 4096, len(points))]


# For each kind of work: the rows to time out of n, the error allowed, and each peer's name, modules and ways.
WORKS = {
    "products": (lambda n: 32, 0, [
        ("NumPy", [], numpy_products),
        ("PyTorch", ["torch"], torch_products),
        ("GraphBLAS", ["graphblas"], graphblas_products),
    ]),
    "polynomials": (lambda n: max(n // 10, 4096), 1e-9, [("NumPy", [], numpy_polynomials)]),
    "forward": (lambda n: n, 1e-9, [("onnxruntime", ["onnx", "onnxruntime"], onnxruntime_forward)]),
}


def seconds(way):
    start = time.perf_counter()
    way()
    return time.perf_counter() - start


def measure(work, paths):
    sample, tolerance, peers = WORKS[work]
    first, *rest, want = (np.load(path) for path in paths)
    rows, times = min(sample(len(first)), len(first)), {}
    for name, modules, offer in peers:
        if all(map(importlib.util.find_spec, modules)):
            ways = offer(first[:rows], *rest)
            for way in ways:
                np.testing.assert_allclose(way(), want[:rows], rtol=tolerance, atol=tolerance, err_msg=name)
            finalists = sorted(ways, key=seconds)[:2]
            times[name] = min(map(seconds, finalists * 3)) * len(first) / rows
    return times


if importlib.util.find_spec("numpy"):
    import numpy as np

    work, folder, cases = sys.argv[1:]
    print(json.dumps([measure(work, sorted(glob.glob(f"{folder}/{i}-*.npy"))) for i in range(int(cases))]))
else:
    print("[]")
