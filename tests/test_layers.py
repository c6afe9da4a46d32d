import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "scripts/fewsplice"

# The map in docs/architecture.md, from the bottom up.
LAYERS = [
    {"dna", "errors", "files", "seeding"},
    {"compiling"},
    {"genome", "learners", "launch"},
    {"protocol", "genemodel"},
    {"methods", "annotate", "report"},
    {"steps", "warm"},
    {"start"},
    {"workflow"},
    {"commands"},
    {"cli"},
    {"__init__", "__main__"},
]


def test_imports_point_down():
    level = {name: number for number, layer in enumerate(LAYERS) for name in layer}
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("fewsplice."):
                other = node.module.split(".")[1]
                assert other == own or level[other] < level[own], f"{path} imports {node.module}"
