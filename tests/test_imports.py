import ast
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent / "mirscan"
LAYERS = ["__main__", "cli", "api", "stages", "workspace"]


def imports_by_package():
    found = {}
    for path in PACKAGE.rglob("*.py"):
        package = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("mirscan"):
                targets = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                found.setdefault(package, set()).update(set(targets) - {package})
    return found


def test_imports_point_one_way():
    imports = imports_by_package()
    TopologicalSorter(imports).prepare()  # raises if there is a cycle
    for package in imports.keys() - {"__init__"}:
        above = LAYERS[: LAYERS.index(package)] if package in LAYERS else LAYERS
        assert not imports[package] & set(above), package
