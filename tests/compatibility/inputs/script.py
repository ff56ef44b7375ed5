"""Python 2 on Jython: its library, generators, threads and calls into Java."""

import json
import re
import threading
from decimal import Decimal
from importlib import import_module

util = import_module("java.util")
squares = util.TreeMap()
workers = [threading.Thread(target=squares.put, args=(n, n * n)) for n in range(4)]
for worker in workers:
    worker.start()
    worker.join()
print(squares)
print(json.dumps({"words": re.findall(r"\w+", "to be, or not"), "big": 3**80}, sort_keys=True))
print(sum(Decimal(1) / n for n in range(1, 30)))
