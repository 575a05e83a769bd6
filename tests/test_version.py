import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("path", "tag"),
    [
        ("docker-compose.yml", r"image: dialact:(\S+)"),
        ("deploy/kubernetes/kustomization.yaml", r"newTag: (\S+)"),
    ],
)
def test_the_deployed_image_has_the_packages_version(path, tag):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert re.findall(tag, (ROOT / path).read_text()) == [version]
