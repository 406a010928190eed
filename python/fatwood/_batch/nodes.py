"""Ray, and the choice of its nodes."""

try:
    import ray
except ImportError as error:
    raise ImportError("a Ray address needs Ray: pip install 'fatwood[ray]'") from error

__all__ = ["RETRIES", "avoiding", "nodes_with_cores", "ray"]

RETRIES = 3  # for a lost worker; what a job itself reports is never retried


def nodes_with_cores() -> set[str]:
    return {node["NodeID"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")}


def avoiding(nodes: set[str]) -> dict[str, str]:
    """A task's label selector."""
    return {"ray.io/node-id": f"!in({','.join(sorted(nodes))})"} if nodes else {}
