"""Times adelie's cross-validated lasso for peers.py, in an environment of its own.

python peers_adelie.py PENALTY FAMILY TABLE.bin ROWS COLUMNS
"""

import json
import sys
import time

import adelie
import numpy as np

penalty, family, path, rows, columns = sys.argv[1:]
table = np.fromfile(path).reshape(int(rows), int(columns))
spread = table[:, :-1].std(axis=0)
x = np.asfortranarray((table[:, :-1] - table[:, :-1].mean(axis=0)) / spread)
response = getattr(adelie.glm, family)(table[:, -1].copy())
depth = 1e-4 if len(x) > len(spread) else 1e-2  # glmnet's; adelie's own 0.1 stops short of the best

points = 100 if family == "gaussian" else 50  # as many as ours

times: list[float] = []
while sum(times) < (3 if len(times) < 2 else 1):
    start = time.process_time()
    search = adelie.cv_grpnet(
        x, response, n_folds=10, min_ratio=depth, lmda_path_size=points, seed=0, progress_bar=False
    )
    search.fit(x, response, progress_bar=False)
    times.append(time.process_time() - start)

exact = adelie.grpnet(x, response, lmda_path=[float(penalty)], tol=1e-12, progress_bar=False)
slopes = exact.betas[-1].toarray().ravel() / spread
print(json.dumps({"seconds": min(times), "slopes": slopes.tolist()}))
