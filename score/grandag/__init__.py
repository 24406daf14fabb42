"""GraN-DAG: neighbour selection (trees), the networks and their step (networks), training."""
