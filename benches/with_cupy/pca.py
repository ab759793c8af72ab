"""examples/pca.rs in CuPy, from a NumPy array."""

import time

import cupy as cp
import numpy as np

OBSERVATIONS, VARIABLES = 100_000, 2000
COMPONENTS, SKETCH, ITERATIONS = 16, 24, 3


def noise(rows: int, columns: int) -> cp.ndarray:
    return cp.random.standard_normal((rows, columns), dtype=cp.float32)


def orthonormal(rough: cp.ndarray) -> cp.ndarray:
    basis = cp.zeros_like(rough)
    for index, row in enumerate(rough):
        for _ in range(2):
            row -= (basis @ row) @ basis
        basis[index] = row / cp.linalg.norm(row)
    return basis


def components(x: cp.ndarray) -> tuple[cp.ndarray, cp.ndarray]:
    x -= x.mean(axis=0)
    basis = noise(SKETCH, VARIABLES)
    scores = basis @ x.T
    for _ in range(ITERATIONS):
        basis = orthonormal(scores @ x)
        scores = basis @ x.T
    squares, vectors = np.linalg.eigh((scores @ scores.T).get())
    return np.sqrt(squares[::-1][:COMPONENTS]), (cp.asarray(vectors.T[::-1][:COMPONENTS]) @ basis).get()


values = 1000 * 0.8 ** cp.arange(SKETCH, dtype=cp.float32)
scores = noise(OBSERVATIONS, SKETCH)
scores, axes = cp.linalg.qr(scores - scores.mean(axis=0))[0], cp.linalg.qr(noise(VARIABLES, SKETCH))[0]
data = ((scores * values) @ axes.T + 3 + 1e-4 * noise(OBSERVATIONS, VARIABLES)).get()
# The first run also compiles its kernels.
for _ in range(3):
    start = time.perf_counter()
    x = cp.asarray(data)
    cp.cuda.Device().synchronize()
    uploaded = time.perf_counter()
    found, _axes = components(x)
    elapsed, error = 1e3 * (time.perf_counter() - uploaded), abs(found / values.get()[:COMPONENTS] - 1).max()
    print(f"pca: within {error:.1e}, in {elapsed:.3f} ms after an upload of {1e3 * (uploaded - start):.3f} ms")
