"""Which terms of a tangled group are tied to which, in an order that keeps them side by side."""

import numpy as np
from scipy.sparse.csgraph import depth_first_order, minimum_spanning_tree

from collinear_utils.design.build import Design
from collinear_utils.diagnostics.groups import Group
from collinear_utils.linalg.decomposition import Decomposition


def links_of(
    design: Design, problem: Decomposition, group: Group
) -> tuple[list[str], dict[tuple[str, str], float]]:
    """The members, and the fewest and strongest links that join them, each with its R².

    Two terms are linked by a relation that explains one by the other, or else by their correlation.
    """
    terms = design.terms
    members = np.flatnonzero(terms.mask(group.members))
    columns = np.flatnonzero(np.isin(terms.of_column, members))
    owner = np.searchsorted(members, terms.of_column[columns])
    starts, z = np.flatnonzero(np.diff(owner, prepend=-1)), problem.z[0, columns]
    strength = np.maximum.reduceat(np.maximum.reduceat((z @ z.T) ** 2, starts), starts, axis=1)
    member_of = {design.columns[j]: int(own) for j, own in zip(columns, owner, strict=True)}
    for relation in group.relations:
        one, others = (
            member_of[relation.column],
            [member_of[name] for name in relation.weights if name in member_of],
        )
        strength[one, others] = np.maximum(strength[one, others], relation.r_squared)
    strength = np.maximum(strength, strength.T)
    tree = minimum_spanning_tree((2 - strength) * (1 - np.eye(len(members))))
    end = depth_first_order(tree, 0, directed=False)[0][-1]
    names = [terms.names[term] for term in members]
    links = {
        (names[i], names[j]): float(strength[i, j]) for i, j in zip(*tree.nonzero(), strict=True)
    }
    return [names[i] for i in depth_first_order(tree, end, directed=False)[0]], links
