"""The turbulence of examples/fluid.rs in JAX, with the whole loop jitted."""

import time

import jax
import jax.numpy as jnp

SIDE, STEPS, DRIFT = 1024, 1000, 0.5
STEP, VISCOSITY = 1 / SIDE, 0.2 / SIDE


def wave_numbers() -> tuple[jax.Array, jax.Array, jax.Array]:
    kx, ky = jnp.fft.fftfreq(SIDE, 1 / SIDE)[:, None], jnp.fft.rfftfreq(SIDE, 1 / SIDE)
    return kx, ky, kx**2 + ky**2


def step(_: int, now: jax.Array) -> jax.Array:
    kx, ky, squared = wave_numbers()
    stream, kept, stage = 1j / jnp.maximum(squared, 1), jnp.maximum(abs(kx), ky) < SIDE / 3, now
    for share in (4, 3, 2, 1):
        u, v, wx, wy = (jnp.fft.irfft2(factor * stage) for factor in (stream * ky, stream * -kx, 1j * kx, 1j * ky))
        carried = jnp.fft.rfft2((u + DRIFT) * wx + v * wy)
        stage = (now - (carried + VISCOSITY * squared * stage) * (STEP / share)) * kept
    return stage


def advance(vorticity: jax.Array) -> jax.Array:
    return jnp.fft.irfft2(jax.lax.fori_loop(0, STEPS, step, jnp.fft.rfft2(vorticity)))


jax.config.update("jax_enable_x64", True)
noise, squared = jnp.fft.rfft2(jax.random.normal(jax.random.key(1), (SIDE, SIDE)) * SIDE / 2), wave_numbers()[2] / 64
eddies, jitted = jnp.fft.irfft2(noise * squared * jnp.exp(1 - squared)).block_until_ready(), jax.jit(advance)
# The first run compiles.
for _ in range(2):
    start = time.perf_counter()
    vorticity = jitted(eddies).block_until_ready()
    elapsed = 1e3 * (time.perf_counter() - start)
    print(f"turbulence: {STEPS} steps, up to {float(abs(vorticity).max()):.1f}, in {elapsed:.3f} ms")
