"""Which edits change the dependencies of a tool or a hook."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

TAP_DIRECTORY = Path(__file__).parents[2] / "tap"
FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "tool-dependencies"
FILES = {
    file.relative_to(FIXTURE_DIRECTORY).as_posix(): file.read_text()
    for file in FIXTURE_DIRECTORY.rglob("*.*")
    if file.suffix != ".pyc"
}
NUMBERS = sorted(re.findall(r"\b1\d\d\b", "\n".join(FILES.values())))
HEADER = "import dataclasses, functools, logging, os, sqlite3\nfrom mistralai import agents\n"


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    def run_probe(files, old="", new=""):
        directory = tmp_path_factory.mktemp("project")
        for path, text in files.items():
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            (directory / path).write_text(text.replace(old, new), newline="")
        command = [sys.executable, Path(__file__).with_name("dependency_probe.py")]
        environment = os.environ | {"PYTHONPATH": str(TAP_DIRECTORY)}
        return json.loads(subprocess.check_output(command, cwd=directory, env=environment))

    return run_probe


@pytest.fixture(scope="module")
def baseline(probe):
    return probe(FILES)


def list_changed_calls(before, after, field):
    assert all(call["dependencies"] for call in before["calls"].values())
    return [name for name, call in before["calls"].items() if call[field] != after["calls"][name][field]]


@pytest.mark.parametrize("number", NUMBERS)
def test_an_edit_changes_the_dependencies_of_exactly_the_tools_whose_result_changes(probe, baseline, number):
    edited = probe(FILES, number, "999")
    assert (
        list_changed_calls(baseline, edited, "dependencies")
        == list_changed_calls(baseline, edited, "result")
        != []
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("PROMPT", "Other text"),
        ("\n\n\n", "\n\n# A comment.\n"),
        ("    ", "\t"),
        ("import os\n", "import os, csv\n"),
        ("TOOLS = ", "def unused(): return VAT\nprint(end='')\nTOOLS = "),
    ],
)
def test_prompts_comments_layout_and_unused_code_change_nothing(probe, baseline, old, new):
    assert list_changed_calls(baseline, probe(FILES, old, new), "dependencies") == []


@pytest.mark.parametrize("path", ["data/notes/b.txt", "data/flag"])
def test_a_new_file_counts_when_a_tool_looked_for_it(probe, baseline, path):
    assert list_changed_calls(baseline, probe(FILES | {path: "1"}), "dependencies") == ["use_directory"]


@pytest.mark.parametrize(
    "source",
    [
        """
def create_tool(rate):
    def pay(): return rate
    return pay
def build(rate):
    prompt = "PROMPT"
    return agents.Agent(instructions=prompt, tools=[create_tool(rate)])
agent = build(101)""",
        """
def pay(rate): return rate
agent = agents.Agent(instructions="PROMPT", tools=[functools.partial(pay, 101)])""",
        """
class Store:
    def __init__(self): self.items = []
    def add(self, item): self.items.append(item)
    def count(self): return self.items
store = Store()
store.add(101)
agent = agents.Agent(instructions="PROMPT", tools=[store.count])""",
        """
class Audit(agents.Hook):
    def __init__(self, limit): self.limit = limit
    def run(self): return self.limit
LIMIT = 101
agent = agents.Agent(instructions="PROMPT", hooks=[Audit(limit=LIMIT)])""",
        """
logger = logging.getLogger()
TEXT = "PROMPT"
def pay():
    logger.debug("paying")
    return RATE
def main():
    global RATE, agent
    RATE = 101
    logger.debug("start")
    agent = agents.Agent(instructions=TEXT, tools=[pay])
main()""",
        """
class Rule:
    pass
class Minimum(Rule):
    value = 101
def pay(): return [rule.value for rule in Rule.__subclasses__()]
agent = agents.Agent(instructions="PROMPT", tools=[pay])""",
        """
RATE = 101
def pay(): return globals()["RA" + "TE"]
agent = agents.Agent(instructions="PROMPT", tools=[pay])""",
        """
nested = agents.Agent(instructions="101")
def pay(): return nested
agent = agents.Agent(instructions="PROMPT", tools=[pay])""",
        """
CONFIG = {"prompt": "PROMPT", "currency": "101"}
def pay(): return CONFIG["currency"] + CONFIG.get("symbol", "")
agent = agents.Agent(instructions=CONFIG["prompt"], tools=[pay])""",
        """
@dataclasses.dataclass
class Settings:
    system_prompt: str = "PROMPT"
    currency: str = "101"
settings = Settings()
def pay(): return settings.currency
agent = agents.Agent(instructions=settings.system_prompt, tools=[pay])""",
        """
@dataclasses.dataclass
class Dose:
    instructions: str = "101"
dose = Dose()
def pay(): return repr(dose)
agent = agents.Agent(instructions="PROMPT", tools=[pay])""",
        """
TEXTS = {"prompt": "101", "currency": "EUR"}
def pay(): return [TEXTS["currency"], *TEXTS.values()]
open(os.devnull, "w").write("PROMPT")
agent = agents.Agent(instructions="PROMPT", tools=[pay])""",
        """
CONFIG = {"limits": {"daily": 0}, "base": "Hello"}
limits = CONFIG["limits"]
same_limits = limits
same_limits["daily"] = 101
text = CONFIG["base"]
text += "PROMPT"
def pay(): return CONFIG["limits"]
agent = agents.Agent(instructions=text, tools=[pay])""",
        """
@functools.cache
def get_settings(): return {}
settings = get_settings()
settings["fee"] = 101
def pay(): return get_settings()
agent = agents.Agent(instructions="PROMPT", tools=[pay])""",
    ],
    ids=[
        "factory",
        "partial",
        "method",
        "hook",
        "setup",
        "subclass",
        "reflection",
        "nested-agent",
        "dictionary",
        "settings",
        "whole-object",
        "whole-dictionary",
        "alias",
        "cached-object",
    ],
)
def test_indirect_dependencies_count_and_the_prompt_beside_them_does_not(probe, source):
    files = {"main.py": HEADER + source}
    before, edited = probe(files), probe(files, "101", "999")
    assert (
        list_changed_calls(before, edited, "dependencies")
        == list_changed_calls(before, edited, "result")
        != []
    )
    assert list_changed_calls(before, probe(files, "PROMPT", "Other text"), "dependencies") == []


@pytest.mark.parametrize("decorator", ["@register", "@catalog.register"])
def test_tools_in_one_registry_do_not_depend_on_each_other(probe, decorator):
    source = f"""
TOOLS, CALLS = [], []
def register(function):
    TOOLS.append(function)
    return function
class Catalog:
    def register(self, function): return register(function)
catalog = Catalog()
{decorator}
def pay():
    CALLS.append("pay")
    return 101
{decorator}
def ship():
    CALLS.append("ship")
agent = agents.Agent(tools=TOOLS)"""
    files = {"main.py": HEADER + source}
    assert list_changed_calls(probe(files), probe(files, "101", "999"), "dependencies") == ["pay"]


def test_a_lazily_imported_package_counts_with_what_its_modules_register(probe):
    files = {
        "main.py": HEADER + "def pay():\n    from fees import RATES\n    return RATES\n"
        "agent = agents.Agent(tools=[pay])",
        "fees/__init__.py": "from .registry import RATES\nfrom . import card  # COMMENT",
        "fees/registry.py": "RATES = {}  # COMMENT",
        "fees/card.py": "from .registry import RATES\nRATES['card'] = 101  # COMMENT",
    }
    before = probe(files)
    assert list_changed_calls(before, probe(files, "101", "999"), "dependencies") == ["pay"]
    assert list_changed_calls(before, probe(files, "COMMENT", "Other text"), "dependencies") == []


def test_files_that_the_run_writes_are_no_dependencies(probe):
    source = """
def pay():
    open("log.txt", "a").close()
    os.system("echo 1 > shell.txt")
    sqlite3.connect("shop.db").execute("create table orders (id)")
    return [open(name, "rb").read(0).hex() for name in ("log.txt", "shell.txt", "input.txt")]
agent = agents.Agent(tools=[pay])"""
    report = probe({"main.py": HEADER + source, "input.txt": "1"})
    assert report["calls"]["pay"]["dependencies"]["files"] == {"input.txt": "1"}
    assert sorted(report["written"]) == ["log.txt", "shell.txt", "shop.db"]


def test_a_file_counts_by_its_presence_or_its_size(probe):
    source = """
import pathlib
def pay():
    exists = [os.path.exists(name) for name in ("closed.flag", "a.txt", "data")]
    return [exists, os.path.getsize("a.txt"), pathlib.Path("data/b.txt").stat().st_size]
agent = agents.Agent(tools=[pay])"""
    report = probe({"main.py": HEADER + source, "closed.flag": "", "a.txt": "1", "data/b.txt": "2"})
    expected = {"a.txt": "1", "closed.flag": "present", "data": "present", "data/b.txt": "2"}
    assert report["calls"]["pay"]["dependencies"]["files"] == expected


def test_stat_calls_and_directory_checks_are_dependencies(probe):
    source = """
import contextlib, pathlib, shutil
def pay():
    with contextlib.suppress(FileNotFoundError):
        os.stat("missing.txt")
    if not os.path.isdir("output"):
        os.mkdir("output")
    shutil.copystat("main.py", "output", follow_symlinks=False)
    assert os.stat in os.supports_follow_symlinks
    exists = [os.path.isdir("."), os.path.isdir("plugins"), pathlib.Path("data").is_dir()]
    return [exists, os.stat("a.txt").st_size]
agent = agents.Agent(tools=[pay])"""
    report = probe({"main.py": HEADER + source, "a.txt": "1", "data/b.txt": "2"})
    expected = {"a.txt": "1", "data": "present", "missing.txt": False, "plugins": False}
    assert report["calls"]["pay"]["dependencies"]["files"] == expected
    assert report["written"] == ["output"]


def test_source_that_was_edited_after_its_import_cannot_be_verified(probe):
    source = """
import time
def pay(): return 1
time.sleep(0.05)
os.utime(__file__)
agent = agents.Agent(tools=[pay])"""
    assert probe({"main.py": HEADER + source})["calls"]["pay"]["dependencies"] is None
