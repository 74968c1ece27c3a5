"""What the studies know of their five sources: printed numbers, recovered designs, and a ledger.

Like the notebooks beside it, this package uses only the public names of `collinear_utils`.
"""
