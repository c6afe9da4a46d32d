"""Sums over one-hot windows, as table look-ups: one for each block of four bases.

`design` gives the products that the solvers need. It and naive Bayes run the loops of `kernels`,
on arrays that `layout` prepares.
"""
