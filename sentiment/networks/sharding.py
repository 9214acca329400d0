"""How a network's work is spread: devices share out a batch's lanes, and each has all weights."""

from typing import Any

import jax
from jax import lax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from sentiment.networks.packing import Packed, lanes_for
from sentiment.runtime import hosts


def mesh_for(batch_size: int, lanes_per_core: int = 1) -> Mesh:
    """`lanes_per_core` is the work for which one more CPU device is worth its cost."""
    each = lanes_per_core if jax.default_backend() == "cpu" else 1
    return hosts.mesh_for_copies(-(-lanes_for(batch_size) // each))


def by_lanes(batch: Packed, mesh: Mesh) -> Packed:
    """The compiler shards the rest to match, and pads lanes that do not divide evenly.

    The batch keeps its shape, so dropout draws the same numbers on any number of devices.
    """
    sharding = NamedSharding(mesh, PartitionSpec(None, hosts.AXIS))
    tokens, starts, ends = lax.with_sharding_constraint(batch[:3], sharding)
    return batch._replace(tokens=tokens, starts=starts, ends=ends)


def copied(tree: Any, mesh: Mesh) -> Any:
    return lax.with_sharding_constraint(tree, NamedSharding(mesh, PartitionSpec()))
