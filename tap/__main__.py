"""Started as `python tap ADDRESS [spare]`, or as `python -S tap supervise ARGUMENT...`.

This file is written so that any Python 3 can parse it.
"""

import sys

# src/run/failures.ts reports this exit code as an unsupported Python version.
UNSUPPORTED_PYTHON_EXIT_CODE = 97

if sys.hexversion < 0x030C0000:
    sys.stderr.write("Python " + sys.version.split()[0] + "\n")
    sys.exit(UNSUPPORTED_PYTHON_EXIT_CODE)

if sys.argv[1] == "supervise":
    from agent_tree_tap.supervisor import supervise

    # Options before -S come from a wrapper of the interpreter.
    wrapper_options = sys.orig_argv[1 : -len(sys.argv) - 1]
    supervise([sys.executable] + wrapper_options + sys.argv[2:])  # noqa: RUF005

from agent_tree_tap.main import main  # noqa: E402

# Keep the tap's directory out of the user's import path.
sys.path[:] = [directory for directory in sys.path if directory != sys.argv[0]]
main(sys.argv[1], is_warm="spare" in sys.argv[2:])
