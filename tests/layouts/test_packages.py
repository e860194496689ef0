import pytest

from memvault.system.checkout import Checkout


def checkout_with(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return Checkout(root, root)


@pytest.mark.parametrize(
    ("path", "package"),
    [
        ("api", "api"),
        ("api/src/not/written/yet.py", "api"),
        ("packages/ui/src/button.tsx", "packages/ui"),
        ("packages/ui/node_modules/react/index.js", "packages/ui"),
        ("services/Billing/Program.cs", "services/Billing"),
        ("vendor/lib/a.c", "vendor/lib"),
        ("packages", ""),
        ("tools/release.sh", ""),
        (".claude/plugin/index.js", ""),
        (".", ""),
        ("../elsewhere", ""),
    ],
)
def test_a_package_is_the_nearest_folder_with_a_manifest(tmp_path, path, package):
    checkout = checkout_with(
        tmp_path,
        *("package.json", "api/pyproject.toml", "packages/ui/package.json", "services/Billing/Billing.csproj"),
        *("packages/ui/node_modules/react/package.json", "vendor/lib/.git", "tools/release.sh"),
        ".claude/plugin/package.json",
    )
    assert checkout.package_of(path) == checkout.package_of(tmp_path / path) == package


def test_without_any_manifest_the_top_folders_are_the_packages(tmp_path):
    checkout = checkout_with(tmp_path, "api/v1/main.py", "web/index.html", "docs/a.md", "README.md")
    found = [checkout.package_of(path) for path in ("api/v1", "web/index.html", "docs", "README.md")]
    assert found == ["api", "web", "", ""]
