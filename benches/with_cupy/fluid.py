"""The turbulence of examples/fluid.rs in CuPy, with every constant factor worked out beforehand."""

import time

import cupy as cp

SIDE, STEPS, DRIFT = 1024, 1000, 0.5
STEP, VISCOSITY = 1 / SIDE, 0.2 / SIDE

kx, ky = cp.fft.fftfreq(SIDE, 1 / SIDE)[:, None], cp.fft.rfftfreq(SIDE, 1 / SIDE)
squared = kx**2 + ky**2


def advance(vorticity: cp.ndarray, steps: int) -> cp.ndarray:
    stream, damping = 1j / cp.maximum(squared, 1), VISCOSITY * squared
    factors, kept = (stream * ky, stream * -kx, 1j * kx, 1j * ky), cp.maximum(abs(kx), ky) < SIDE / 3
    stage = cp.fft.rfft2(vorticity)
    for _ in range(steps):
        now = stage
        for share in (4, 3, 2, 1):
            u, v, wx, wy = (cp.fft.irfft2(factor * stage) for factor in factors)
            carried = cp.fft.rfft2((u + DRIFT) * wx + v * wy)
            stage = (now - (carried + damping * stage) * (STEP / share)) * kept
    return cp.fft.irfft2(stage)


noise = cp.fft.rfft2(cp.random.normal(0, SIDE / 2, (SIDE, SIDE)))
eddies = cp.fft.irfft2(noise * squared / 64 * cp.exp(1 - squared / 64))
# The first one compiles the kernels.
for steps in (2, STEPS):
    start = time.perf_counter()
    largest = float(abs(advance(eddies, steps)).max())
    print(f"turbulence: {steps} steps, up to {largest:.1f}, in {1e3 * (time.perf_counter() - start):.3f} ms")
