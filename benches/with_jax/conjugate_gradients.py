"""examples/conjugate_gradients.rs in JAX, with the whole loop jitted. The fastest form counts."""

import time
from itertools import product

import jax
import jax.numpy as jnp

ITERATIONS_BETWEEN_LOOKS, TOLERANCE = 50, 1e-12

# The solution, the residual, the direction, the squared norm of the residual, and the iterations.
State = tuple[jax.Array, jax.Array, jax.Array, jax.Array, jax.Array]


def apply(x: jax.Array) -> jax.Array:
    padded = jnp.pad(x, 1)
    return 4 * x - padded[:-2, 1:-1] - padded[2:, 1:-1] - padded[1:-1, :-2] - padded[1:-1, 2:]


def iterate(_: int, state: State) -> State:
    x, residual, direction, squared, iterations = state
    image = apply(direction)
    alpha = squared / jnp.sum(direction * image)
    residual = residual - alpha * image
    following = jnp.sum(residual * residual)
    return x + alpha * direction, residual, residual + following / squared * direction, following, iterations + 1


def solve(right_side: jax.Array, unroll: int) -> tuple[jax.Array, jax.Array]:
    squared = jnp.sum(right_side * right_side)
    x, *_, iterations = jax.lax.while_loop(
        lambda state: state[3] > TOLERANCE**2 * squared,
        lambda state: jax.lax.fori_loop(0, ITERATIONS_BETWEEN_LOOKS, iterate, state, unroll=unroll),
        (jnp.zeros_like(right_side), right_side, right_side, squared, jnp.array(0)),
    )
    return x, iterations


jax.config.update("jax_enable_x64", True)
for side, unroll in product((2048, 256), (1, 2, 10, ITERATIONS_BETWEEN_LOOKS)):
    solution = jax.random.uniform(jax.random.key(1), (side - 2, side - 2))
    right_side, jitted = apply(solution).block_until_ready(), jax.jit(solve, static_argnums=1)
    # The first run compiles.
    for _ in range(2):
        start = time.perf_counter()
        x, iterations = jax.block_until_ready(jitted(right_side, unroll))
        elapsed, error = 1e3 * (time.perf_counter() - start), float(jnp.abs(x - solution).max())
    print(f"side {side}, {unroll=}: {iterations} iterations, an error of {error:.1e}, in {elapsed:.3f} ms")
