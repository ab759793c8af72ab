"""examples/asian_option.rs in JAX, as one jitted function. Several forms run, and the fastest counts."""

import math
import time
from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp

FIXINGS, PATHS = 52, 1 << 24
SPOT, STRIKE, RATE, VOLATILITY = 100.0, 100.0, 0.05, 0.2
STEP = 1 / FIXINGS
DRIFT, SPREAD = (RATE - VOLATILITY**2 / 2) * STEP, VOLATILITY * math.sqrt(STEP)

Sums = tuple[jax.Array, jax.Array, jax.Array]


def summarise(arithmetic: jax.Array, log_geometric: jax.Array) -> jax.Array:
    averages = jnp.stack([arithmetic, jnp.exp(log_geometric)])
    payoffs = math.exp(-RATE) * jnp.maximum(SPOT * averages - STRIKE, 0)
    return jnp.stack([payoffs.mean(axis=1), payoffs.std(axis=1, ddof=1) / math.sqrt(PATHS)])


def week_by_week(key: jax.Array, unroll: int) -> jax.Array:
    def advance(sums: Sums, key: jax.Array) -> tuple[Sums, None]:
        log = sums[0] + DRIFT + SPREAD * jax.random.normal(key, (PATHS,))
        return (log, sums[1] + jnp.exp(log), sums[2] + log), None

    keys = jax.random.split(key, FIXINGS)
    (_, prices, logs), _ = jax.lax.scan(advance, (jnp.zeros(PATHS),) * 3, keys, unroll=unroll)
    return summarise(prices * STEP, logs * STEP)


def all_weeks_at_once(key: jax.Array) -> jax.Array:
    logs = jnp.cumsum(DRIFT + SPREAD * jax.random.normal(key, (FIXINGS, PATHS)), axis=0)
    return summarise(jnp.exp(logs).mean(axis=0), logs.mean(axis=0))


jax.config.update("jax_enable_x64", True)
forms: list[tuple[str, Callable[[jax.Array], jax.Array], str]] = [
    *((f"{unroll} weeks at a time", partial(week_by_week, unroll=unroll), "threefry2x32") for unroll in (1, 2, 4, 13)),
    ("week by week", partial(week_by_week, unroll=1), "rbg"),
    ("all weeks at once", all_weeks_at_once, "threefry2x32"),
]
for name, form, generator in forms:
    prices = jax.jit(form)
    # The first run compiles.
    for seed in range(3):
        start = time.perf_counter()
        arithmetic, geometric = jax.device_get(prices(jax.random.key(seed, impl=generator)))[0]
        elapsed = 1e3 * (time.perf_counter() - start)
    print(f"{name}, {generator}: {PATHS} paths, {arithmetic=:.5f}, {geometric=:.5f}, in {elapsed:.3f} ms")
