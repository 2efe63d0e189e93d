import subprocess
import sys
from pathlib import Path

PROGRAM = """
import copy, gc
from agent_tree_tap.audit_hooks import add_audit_hook

events = []
add_audit_hook(lambda event, _: events.append(event))
original = [{"key": None}]
original.append(original)
duplicate = copy.deepcopy(original)
assert events == [] and duplicate[1] is duplicate and duplicate[0] is not original[0]
values = [*gc.get_objects(), *range(-5, 300), *map(chr, range(300)), None, True, ..., ()]
assert all(copy.id(value) == id(value) for value in values)
"""


def test_deepcopy_raises_no_audit_event_and_gets_exact_ids():
    subprocess.run([sys.executable, "-B", "-c", PROGRAM], cwd=Path(__file__).parents[2] / "tap", check=True)
