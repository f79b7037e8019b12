"""Fits scikit-learn's DictionaryLearning to the samples in a JSON request on
standard input, and prints the CPU time and the objective of each of its solvers."""

import json
import sys
import time
import warnings

import numpy as np
from sklearn.decomposition import DictionaryLearning

warnings.simplefilter("ignore")  # its lasso complains of every sweep that is cut short
request = json.load(sys.stdin)
samples = np.array(request["samples"], dtype=float).reshape(-1, request["values"])
results = []
for solver, rounds in (("lars", 2), ("cd", 10), ("cd", 50)):  # its default of 1,000 rounds would take hours
    learner = DictionaryLearning(
        request["atoms"], alpha=request["eta"], max_iter=rounds, fit_algorithm=solver, random_state=0
    )
    began = time.process_time()
    learner.fit(samples)
    results.append({"solver": f"{solver}, {rounds} rounds", "seconds": time.process_time() - began, "objective": learner.error_[-1]})
json.dump(results, sys.stdout)
