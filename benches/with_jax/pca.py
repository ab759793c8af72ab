"""examples/pca.rs in JAX, from a NumPy array. All but the small eigenproblem is one jitted function."""

import time

import jax
import jax.numpy as jnp
import numpy as np

OBSERVATIONS, VARIABLES = 100_000, 2000
COMPONENTS, SKETCH, ITERATIONS = 16, 24, 3


def noise(seed: int, rows: int, columns: int) -> jax.Array:
    return jax.random.normal(jax.random.key(seed), (rows, columns))


def orthonormal(rough: jax.Array) -> jax.Array:
    basis = jnp.zeros_like(rough)
    for index, row in enumerate(rough):
        for _ in range(2):
            row -= (basis @ row) @ basis
        basis = basis.at[index].set(row / jnp.linalg.norm(row))
    return basis


def subspace(x: jax.Array) -> tuple[jax.Array, jax.Array]:
    x -= x.mean(axis=0)
    basis = noise(1, SKETCH, VARIABLES)
    scores = basis @ x.T
    for _ in range(ITERATIONS):
        basis = orthonormal(scores @ x)
        scores = basis @ x.T
    return basis, scores @ scores.T


# The default would round the factors of a product to TF32.
jax.config.update("jax_default_matmul_precision", "highest")
values = 1000 * 0.8 ** np.arange(SKETCH, dtype=np.float32)
scores = noise(2, OBSERVATIONS, SKETCH)
scores, axes = jnp.linalg.qr(scores - scores.mean(axis=0))[0], jnp.linalg.qr(noise(3, VARIABLES, SKETCH))[0]
data, jitted = np.array((scores * values) @ axes.T + 3 + 1e-4 * noise(4, OBSERVATIONS, VARIABLES)), jax.jit(subspace)
# The first run compiles.
for _ in range(4):
    start = time.perf_counter()
    x = jax.device_put(data).block_until_ready()
    uploaded = time.perf_counter()
    basis, gram = jitted(x)
    squares, vectors = np.linalg.eigh(np.asarray(gram))
    found, _axes = np.sqrt(squares[::-1][:COMPONENTS]), np.asarray(vectors.T[::-1][:COMPONENTS] @ basis)
    elapsed, error = 1e3 * (time.perf_counter() - uploaded), abs(found / values[:COMPONENTS] - 1).max()
    print(f"pca: within {error:.1e}, in {elapsed:.3f} ms after an upload of {1e3 * (uploaded - start):.3f} ms")
