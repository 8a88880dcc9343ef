"""Keeps the control-flow graph of each block that a question has been asked about."""

import libcst as cst

from hostlint.resolve.pieces import piece_of
from hostlint.source.control import Graph
from hostlint.source.tree import owner, tree_of


def graph_around(node: cst.CSTNode) -> Graph:
    """Returns the graph of the definition's body, or else of the top-level statement, that holds a node."""
    definition = owner(node)
    block = definition.body if definition else tree_of(node).root
    facts = piece_of(node).facts
    graph: Graph | None = facts.get(("graph", id(block)))
    if graph is None:
        graph = facts["graph", id(block)] = Graph(block)
    return graph
