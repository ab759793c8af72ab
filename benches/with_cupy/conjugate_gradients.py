"""examples/conjugate_gradients.rs in CuPy. Its scalars stay on the device too."""

import time

import cupy as cp

SIDE, ITERATIONS_BETWEEN_LOOKS, TOLERANCE = 2048, 50, 1e-12


def apply(x: cp.ndarray, y: cp.ndarray) -> None:
    y[1:-1, 1:-1] = 4 * x[1:-1, 1:-1] - x[:-2, 1:-1] - x[2:, 1:-1] - x[1:-1, :-2] - x[1:-1, 2:]


def dot(x: cp.ndarray, y: cp.ndarray) -> cp.ndarray:
    return x.ravel().dot(y.ravel())


def solve(side: int) -> None:
    solution, residual, x, image = (cp.zeros((side, side)) for _ in range(4))
    solution[1:-1, 1:-1] = cp.random.random((side - 2, side - 2))
    apply(solution, residual)
    direction, squared = residual.copy(), dot(residual, residual)
    goal, start, iterations = TOLERANCE**2 * float(squared), time.perf_counter(), 0
    while float(squared) > goal:
        for _ in range(ITERATIONS_BETWEEN_LOOKS):
            apply(direction, image)
            alpha = squared / dot(direction, image)
            x += alpha * direction
            residual -= alpha * image
            previous, squared = squared, dot(residual, residual)
            direction *= squared / previous
            direction += residual
        iterations += ITERATIONS_BETWEEN_LOOKS
    elapsed, error = 1e3 * (time.perf_counter() - start), float(cp.abs(x - solution).max())
    print(f"poisson: {iterations} iterations, an error of {error:.1e}, in {elapsed:.3f} ms")


# The first one compiles the kernels.
solve(SIDE // 16)
solve(SIDE)
