import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A package may import only those before it.
ORDER = """
    errors limits arrays metrics trees drafts textfiles settings weights
    sequence sequencing folding hairpins features duplex reference homology ranking evidence
    candidates evaluation output classifiers workspace stages api cli __main__ __init__
""".split()


def imports_by_module():
    """Lazy imports count too."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts): path
        for path in ROOT.glob("mirscan/**/*.py")
    }
    found = {}
    for module, path in paths.items():
        named = set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                named |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import"
                named |= {f"{node.module}.{alias.name}" for alias in node.names}
                named |= {node.module, f"{node.module}.__init__"} - {"mirscan.__init__"}
        found[module] = named & paths.keys()
    return found


def test_imports_point_one_way():
    for module, imported in imports_by_module().items():
        allowed = ORDER[: ORDER.index(module.split(".")[1]) + 1]
        assert {name.split(".")[1] for name in imported} <= set(allowed), module


def test_no_modules_import_each_other():
    imports = imports_by_module()
    assert "mirscan.workspace.cluster" in imports["mirscan.workspace.executors"]
    TopologicalSorter(imports).prepare()  # raises if there is a circle


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "mirscan", "predict", "--help"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "click" in loaded and not {"numpy", "pyarrow", "numba"} & set(loaded)
