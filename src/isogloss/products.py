"""Matrix products in which a row's result does not depend on the rows beside it.

BLAS rounds a row by its place in the batch, which now and then tips a post to another answer.
"""

import numpy as np

from isogloss.arrays import LINE_BYTES, Array, SparseRows
from isogloss.compiling import compiled, prefetch

_AHEAD = 8


@compiled
def product(rows: Array, matrix: Array) -> Array:
    """`rows @ matrix`, in float32. Three rows take four terms at a time, which keeps the processor busy."""
    count, terms = rows.shape
    padded = np.zeros((-(-count // 3) * 3, -(-terms // 4) * 4), np.float32)
    for row in range(count):
        for term in range(terms):
            padded[row, term] = rows[row, term]
    out, last = np.zeros((len(padded), matrix.shape[1]), np.float32), terms - 1
    for row in range(0, len(padded), 3):
        first, second, third = out[row], out[row + 1], out[row + 2]
        for at in range(0, terms, 4):
            a, b, c = _four(padded[row], at), _four(padded[row + 1], at), _four(padded[row + 2], at)
            w, x = matrix[at], matrix[min(at + 1, last)]
            y, z = matrix[min(at + 2, last)], matrix[min(at + 3, last)]
            for column in range(len(first)):
                m = w[column], x[column], y[column], z[column]
                first[column] = first[column] + a[0] * m[0] + a[1] * m[1] + a[2] * m[2] + a[3] * m[3]
                second[column] = second[column] + b[0] * m[0] + b[1] * m[1] + b[2] * m[2] + b[3] * m[3]
                third[column] = third[column] + c[0] * m[0] + c[1] * m[1] + c[2] * m[2] + c[3] * m[3]
    return out[:count]


@compiled
def _four(row: Array, at: int) -> tuple[float, float, float, float]:
    return row[at], row[at + 1], row[at + 2], row[at + 3]


@compiled
def sparse_product(rows: SparseRows, matrix: Array) -> Array:
    """`rows @ matrix`, in float32. SciPy's waits for each row of the matrix to come from memory."""
    edges, columns, values = rows
    out = np.empty((len(edges) - 1, matrix.shape[1]), np.float32)
    for row in range(len(out)):
        sums = out[row]
        sums[:] = 0
        for at in range(edges[row], edges[row + 1]):
            for column in range(0, len(sums), LINE_BYTES // matrix.itemsize):
                prefetch(matrix, columns[min(at + _AHEAD, len(columns) - 1)], column)
            terms, value = matrix[columns[at]], values[at]
            for column in range(len(sums)):
                sums[column] += value * terms[column]
    return out
