"""examples/pca.rs in CuPy, from a NumPy array."""

import time

import cupy as cp

OBSERVATIONS, VARIABLES = 100_000, 2000
COMPONENTS, SKETCH, ITERATIONS = 16, 24, 3


def noise(rows: int, columns: int) -> cp.ndarray:
    return cp.random.standard_normal((rows, columns), dtype=cp.float32)


def components(x: cp.ndarray) -> tuple[cp.ndarray, cp.ndarray]:
    x -= x.mean(axis=0)
    basis = noise(VARIABLES, SKETCH)
    scores = x @ basis
    for _ in range(ITERATIONS):
        basis, _ = cp.linalg.qr(x.T @ scores)
        scores = x @ basis
    squares, vectors = cp.linalg.eigh(scores.T @ scores)
    return cp.sqrt(squares[::-1][:COMPONENTS]), (basis @ vectors[:, ::-1][:, :COMPONENTS]).T


values = 1000 * 0.8 ** cp.arange(SKETCH, dtype=cp.float32)
scores = noise(OBSERVATIONS, SKETCH)
scores, axes = cp.linalg.qr(scores - scores.mean(axis=0))[0], cp.linalg.qr(noise(VARIABLES, SKETCH))[0]
data = ((scores * values) @ axes.T + 3 + 1e-4 * noise(OBSERVATIONS, VARIABLES)).get()
# The first run also compiles its kernels.
for _ in range(3):
    start = time.perf_counter()
    found, _axes = (result.get() for result in components(cp.asarray(data)))
    elapsed, error = 1e3 * (time.perf_counter() - start), abs(found / values.get()[:COMPONENTS] - 1).max()
    print(f"pca: singular values within {error:.1e} of the planted ones, in {elapsed:.3f} ms")
