"""Which files may start in a process that has loaded the SDK already."""

import pytest
from agent_tree_tap.import_order import can_start_warm

LAZY_IMPORT = "import os\nfrom mistralai import agents\n"
AGENT = "agent = agents.Agent(model='m')\n"
SET_VARIABLE = "os.environ['LOG_LEVEL'] = 'DEBUG'\n"


def check_source(tmp_path, source):
    (tmp_path / "settings.py").write_text(LAZY_IMPORT + SET_VARIABLE)
    (tmp_path / "main.py").write_text(source)
    return can_start_warm(tmp_path / "main.py", tmp_path, set())


@pytest.mark.parametrize(
    "source",
    [
        LAZY_IMPORT + AGENT + SET_VARIABLE,
        "import os\nfrom mistralai.agents import agents\n" + SET_VARIABLE + AGENT,
        "import mistralai.agents as sdk\nagent = sdk.Agent(model=read_model())",
        "import mistralai.agents\nagent = mistralai.agents.Agent(model='m')",
        LAZY_IMPORT + "@agents.tool(namespace='billing')\ndef search(): ...\n" + SET_VARIABLE,
        LAZY_IMPORT + "class Audit(agents.Hook): ...\n" + SET_VARIABLE,
        LAZY_IMPORT + "PROMPT = f'{1}' + 'x'\ndef search(limit=3):\n    os.putenv('A', 'b')\n" + AGENT,
        LAZY_IMPORT
        + "from dataclasses import dataclass, field\n@dataclass\nclass A:\n    n: int = field()\n"
        + AGENT,
    ],
)
def test_starts_warm_if_the_sdk_loads_before_any_side_effect(tmp_path, source):
    assert check_source(tmp_path, source)


@pytest.mark.parametrize(
    "source",
    [
        LAZY_IMPORT + SET_VARIABLE + AGENT,
        "import os\nimport mistralai.agents as agents\n" + SET_VARIABLE + AGENT,
        LAZY_IMPORT + "os.environ.setdefault('A', 'b')\n" + AGENT,
        LAZY_IMPORT + "import settings\n" + AGENT,
        "import settings\n" + LAZY_IMPORT + AGENT,
        LAZY_IMPORT + "tools = [configure(), agents.tool(search)]\n",
        LAZY_IMPORT + "def search(ctx: agents.ToolCallbackContext, /): ...\n" + SET_VARIABLE + AGENT,
        LAZY_IMPORT + "def build():\n    return agents.Agent(model='m')\n" + SET_VARIABLE,
        LAZY_IMPORT + "class Settings:\n    " + SET_VARIABLE + AGENT,
        LAZY_IMPORT + "@configure\ndef search(): ...\n" + AGENT,
    ],
)
def test_starts_cold_if_a_side_effect_may_precede_the_lazy_load(tmp_path, source):
    assert not check_source(tmp_path, source)
