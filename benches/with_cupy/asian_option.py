"""examples/asian_option.rs in CuPy, which has no Sobol sequence: its users take SciPy's."""

import math
import time
from collections.abc import Callable

import cupy as cp
from cupyx.scipy.special import ndtri
from scipy.stats import qmc

FIXINGS, PATHS = 52, 1 << 24
SPOT, STRIKE, RATE, VOLATILITY = 100.0, 100.0, 0.05, 0.2


def prices(normals: Callable[[int], cp.ndarray], paths: int) -> list[tuple[float, float]]:
    step = 1 / FIXINGS
    drift, spread = (RATE - VOLATILITY**2 / 2) * step, VOLATILITY * math.sqrt(step)
    logs = cp.cumsum(drift + spread * normals(paths), axis=1)
    averages = cp.exp(logs).mean(axis=1), cp.exp(logs.mean(axis=1))
    payoffs = [math.exp(-RATE) * cp.maximum(SPOT * average - STRIKE, 0) for average in averages]
    return [(float(x.mean()), float(x.std(ddof=1)) / math.sqrt(paths)) for x in payoffs]


def philox(paths: int) -> cp.ndarray:
    state = cp.random.RandomState(1, method=cp.cuda.curand.CURAND_RNG_PSEUDO_PHILOX4_32_10)
    return state.standard_normal((paths, FIXINGS))


def sobol(paths: int) -> cp.ndarray:
    return ndtri(cp.asarray(qmc.Sobol(FIXINGS, scramble=False).fast_forward(1).random(paths)))


for normals, runs in [(philox, [PATHS] * 3), (sobol, [PATHS // 16, PATHS])]:
    for paths in runs:
        start = time.perf_counter()
        (arithmetic, _), (geometric, _) = prices(normals, paths)
        elapsed = 1e3 * (time.perf_counter() - start)
        print(f"{normals.__name__}: {paths} paths, {arithmetic=:.5f}, {geometric=:.5f}, in {elapsed:.3f} ms")
